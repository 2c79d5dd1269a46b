package model_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/model"
)

func TestTreatmentOfAnOldCommand(t *testing.T) {
	got := model.TreatmentOf(strings.Fields(
		"polyad cp a.tns b.tns --rank=2 --symmetric=1,2 --exclude=3=7 --exclude=3=8 --absent=zero --test=t.tns"))
	want := model.Treatment{
		Source:   "a.tns",
		Reading:  map[string][]string{"symmetric": {"1,2"}, "exclude": {"3=7", "3=8"}, "absent": {"zero"}},
		Excluded: []string{"3=7", "3=8"},
		Mirrored: true,
		Hidden:   "t.tns",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
