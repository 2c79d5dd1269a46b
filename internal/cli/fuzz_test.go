package cli

import (
	"slices"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// FuzzFlagValues gives the same text to each parser of a flag's value.
func FuzzFlagValues(f *testing.F) {
	for _, text := range []string{"1,b=smooth+nonneg,3=l1", "1-6", "250:400:5", "4x3x5", "15m/day", `b="x,y",2`} {
		f.Add(text)
	}
	axes := []tensor.Axis{{Name: "a"}, {Name: "b"}, {}}
	f.Fuzz(func(t *testing.T, text string) {
		var o cp.Options
		if imposeSpec(&o, text, axes) == nil && len(o.Constraints) > len(axes) {
			t.Errorf("constraints on the modes %v", o.Constraints)
		}
		if ranks, err := parseRanks([]string{text}); err == nil &&
			(slices.Min(ranks) < 1 || slices.Max(ranks) > model.MaxRank) {
			t.Errorf("the ranks %v", ranks)
		}
		if series, err := parseSeries(text); err == nil && len(series) == 0 {
			t.Error("an empty series")
		}
		var shape sizes
		if shape.Set(text) == nil && slices.Min(shape) < 1 {
			t.Errorf("the sizes %v", shape)
		}
		var from, to float64
		if interval(&from, &to)(text) == nil && !(from < to) {
			t.Errorf("the interval from %v to %v", from, to)
		}
		_, _, _ = splitExclusion(text)
		_, _ = table.ParseBin(text)
	})
}
