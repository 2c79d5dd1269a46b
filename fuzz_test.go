package polyad

import (
	"slices"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// FuzzOptionValues gives the same text to each parser of an option's value.
func FuzzOptionValues(f *testing.F) {
	for _, text := range []string{"1,b=smooth+nonneg,3=l1", "1-6", "250:400:5", "4x3x5", "15m/day", `b="x,y",2`} {
		f.Add(text)
	}
	f.Add("a=08:00:09:00")
	f.Add("3=:2.5")
	axes := []tensor.Axis{{Name: "a"}, {Name: "b"}, {}}
	labelled := planted.Model()
	labelled.Axes = []tensor.Axis{
		{Name: "a", Labels: []string{"08:00", "08:30", "09:00", "noon"}},
		{Name: "b"},
		{Coords: []float64{5, 4, 3, 2, 1}},
	}
	f.Fuzz(func(t *testing.T, text string) {
		var o cp.Options
		if constrainBySpec(&o, text, axes) == nil && len(o.Constraints) > len(axes) {
			t.Errorf("constraints on the modes %v", o.Constraints)
		}
		ranks, err := parseRanks([]string{text})
		if err == nil && (slices.Min(ranks) < 1 || slices.Max(ranks) > model.MaxRank) {
			t.Errorf("the ranks %v", ranks)
		}
		if series, err := parseSeries(text); err == nil && len(series) == 0 {
			t.Error("an empty series")
		}
		var shape Sizes
		if shape.UnmarshalText([]byte(text)) == nil && slices.Min(shape) < 1 {
			t.Errorf("the sizes %v", shape)
		}
		var interval Interval
		if interval.UnmarshalText([]byte(text)) == nil && !(interval.From < interval.To) {
			t.Errorf("the interval %v", interval)
		}
		if picked, err := selectSlices(labelled, []string{text}); err == nil {
			if _, err := labelled.Part(picked); err != nil {
				t.Errorf("the selection %v: %v", picked, err)
			}
		}
		_, _, _ = splitExclusion(text)
		_, _ = table.ParseBin(text)
	})
}

// FuzzDecodeRequest checks that whatever is decoded can be encoded and decoded again.
func FuzzDecodeRequest(f *testing.F) {
	f.Add(`{"command":"cp","data":"x.npy","rank":3,"nonneg":[0,"b"],"side":["1=s.csv:2"],"tol":0}`)
	f.Add(`{"command":"eeg","data":"x.set","window":[0,300],"drop":"a,b","wavelet":true}`)
	f.Fuzz(func(t *testing.T, text string) {
		request, err := DecodeRequest([]byte(text))
		if err != nil {
			return
		}
		encoded, err := EncodeRequest(request)
		if err != nil {
			return // JSON has no NaN
		}
		if _, err := DecodeRequest(encoded); err != nil {
			t.Errorf("%s: %v", encoded, err)
		}
	})
}
