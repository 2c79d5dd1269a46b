package anomaly

import (
	"reflect"
	"testing"
)

func TestEachEventIsNamedOnce(t *testing.T) {
	day := Anomaly{Where: []int{All, 6, All}, Score: 3, Reason: Misfit}
	stuck := Anomaly{Where: []int{7, 6, All}, Score: 2, Reason: Stuck}
	otherStuck := Anomaly{Where: []int{8, 6, All}, Score: 2, Reason: Stuck}
	high := Anomaly{Where: stuck.Where, Score: 2.5, Reason: High}
	highAndStuck := Anomaly{Where: stuck.Where, Score: 2.5, Reason: Stuck}
	common := Anomaly{Where: stuck.Where, Score: -1, Reason: High}
	spike := Anomaly{Where: []int{7, 6, 1}, Score: 1.5, Reason: High}
	for name, c := range map[string]struct{ found, want []Anomaly }{
		"a slice takes in its fibres and cells":  {[]Anomaly{spike, high, day}, []Anomaly{day}},
		"but not its one stuck sensor":           {[]Anomaly{stuck, day}, []Anomaly{day, stuck}},
		"several stuck sensors are one event":    {[]Anomaly{stuck, otherStuck, day}, []Anomaly{day}},
		"a fibre that is high and stuck":         {[]Anomaly{stuck, high}, []Anomaly{highAndStuck}},
		"a common fibre does not hide its spike": {[]Anomaly{common, spike}, []Anomaly{spike, common}},
	} {
		if got := distinct(c.found, false); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
