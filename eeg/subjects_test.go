package eeg

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func prepareSubjects(t *testing.T, o Options, subjects ...Subject) (*Prepared, error) {
	t.Helper()
	return PrepareSubjects(t.Context(), func(yield func(Subject, error) bool) {
		for _, s := range subjects {
			if !yield(s, nil) {
				return
			}
		}
	}, o)
}

func TestSubjectsAreMatchedByChannelAndCondition(t *testing.T) {
	a := Subject{"a", recordingWith([]int{2, 30, 3}), []string{"stop", "go", "stop"}}
	b := Subject{"b", recordingWith([]int{3, 30, 2}), []string{"stop", "stop"}}
	a.Channels, b.Channels = placed("Cz", "Pz"), placed("PZ", "Fz", "Oz")
	p := testkit.Must(prepareSubjects(t, Options{NoBaseline: true, Drop: []string{"Oz"}}, a, b))
	x := p.Tensor
	if !slices.Equal(x.Shape(), []int{3, 30, 2, 2}) || !slices.Equal(x.Axes()[2].Labels, []string{"go", "stop"}) {
		t.Fatalf("the shape is %v, with the groups %v", x.Shape(), x.Axes()[2].Labels)
	}
	for _, c := range [][2]float64{
		{x.At(1, 5, 0, 0), a.Data.At(1, 5, 1)},
		{x.At(1, 5, 1, 0), (a.Data.At(1, 5, 0) + a.Data.At(1, 5, 2)) / 2},
		{x.At(1, 5, 1, 1), (b.Data.At(0, 5, 0) + b.Data.At(0, 5, 1)) / 2},
	} {
		if !(math.Abs(c[0]-c[1]) < 1e-12) {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
	steps := strings.Join(p.Steps, "; ")
	if !math.IsNaN(x.At(0, 5, 1, 1)) || !math.IsNaN(x.At(1, 5, 0, 1)) ||
		!strings.Contains(steps, `"go" as missing (b)`) {
		t.Errorf("what b lacks is not missing, or not named: %s", steps)
	}

	b.Recording = recordingWith([]int{3, 40, 2})
	_, err := prepareSubjects(t, Options{}, a, b)
	testkit.WantError(t, err, "b: it has 40 times")
	_, err = prepareSubjects(t, Options{Window: Interval{-100, 50}}, a, b)
	testkit.WantError(t, err, "b shares no channel")
}
