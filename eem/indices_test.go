package eem_test

import (
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/eem"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// plane returns a sample whose fluorescence is emission + 2·excitation, which interpolation keeps.
func plane(firstExcitation float64) *eem.Matrix {
	m := &eem.Matrix{Name: "plane"}
	for nm := firstExcitation; nm < 400; nm += 7 {
		m.Excitation = append(m.Excitation, nm)
	}
	for emission := 271.0; emission < 600; emission += 3 {
		m.Emission = append(m.Emission, emission)
		for _, excitation := range m.Excitation {
			m.Values = append(m.Values, emission+2*excitation)
		}
	}
	return m
}

func indicesOf(sample *eem.Matrix, o eem.Corrections) (index func(string) float64, warnings []string) {
	x := testkit.Must(testkit.Must(eem.Correct([]*eem.Matrix{sample}, o)).Indices())
	return func(name string) float64 { return x.Values.At(0, slices.Index(x.Names, name)) }, x.Warnings
}

func TestIndicesFollowTheirDefinitions(t *testing.T) {
	index, _ := indicesOf(plane(240), eem.Corrections{})
	for name, want := range map[string]float64{
		"fi":       (450 + 740.0) / (500 + 740),
		"fi_cory":  (470 + 740.0) / (520 + 740),
		"hix":      (457.5 + 508) / (322.5 + 508),
		"hix_ohno": (457.5 + 508) / (322.5 + 508 + 457.5 + 508),
		"bix":      (380 + 620.0) / (430 + 620),
		"b":        310 + 550,
		"t":        340 + 550,
		"a":        460 + 520,
		"m":        420 + 624,
		"c":        480 + 700,
	} {
		testkit.Near(t, name, index(name), want, 1e-9)
	}
}

func TestAnIndexBeyondTheGridIsBlank(t *testing.T) {
	index, warnings := indicesOf(plane(255), eem.Corrections{})
	if !math.IsNaN(index("hix")) || math.IsNaN(index("a")) || !testkit.Mentions(warnings, "hix in 1") {
		t.Errorf("HIX is %g and peak A %g, with the warnings %q", index("hix"), index("a"), warnings)
	}
}

// The figures are those of eemR's own tests, which take the file as it is.
func TestIndicesAgreeWithEemR(t *testing.T) {
	study := testkit.Must(eem.ReadFolder(testkit.Data(t, "eem-instruments/cary/scans_day_1/sample1.csv"),
		eem.ReadOptions{Blank: "none"}))
	kept := [2]eem.Band{{Keep: true}, {Keep: true}}
	index, _ := indicesOf(study.Samples[0], eem.Corrections{Scatter: eem.Scatter{Rayleigh: kept, Raman: kept}})
	testkit.Near(t, "FI", index("fi"), 1.124091625/0.888762951, 1e-7)
	testkit.Near(t, "BIX", index("bix"), 1.735240459/2.456928968, 1e-7)
	testkit.Near(t, "B", index("b"), 1.5452981, 1e-7)
	testkit.Near(t, "T", index("t"), 1.060331225, 1e-7)
	testkit.Near(t, "A", index("a"), 3.731835842, 1e-7)
	testkit.Near(t, "M", index("m"), 2.443755269, 0.025)
	testkit.Near(t, "C", index("c"), 1.815422177, 0.002)
}
