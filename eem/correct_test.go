package eem

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

var keepScatter = Scatter{Rayleigh: [2]Band{{Keep: true}, {Keep: true}}, Raman: [2]Band{{Keep: true}, {Keep: true}}}

func matrixOf(name string, emission, excitation []float64, value func(em, ex float64) float64) *Matrix {
	m := &Matrix{
		Name:       name,
		Emission:   emission,
		Excitation: excitation,
		Values:     make([]float64, len(emission)*len(excitation)),
	}
	m.update(func(i, j int, _ float64) float64 { return value(emission[i], excitation[j]) })
	return m
}

func flat(name string, level float64) *Matrix {
	return matrixOf(name, steps(270, 700, 1), steps(300, 350, 25), func(_, _ float64) float64 { return level })
}

func straight(value func(nm float64) float64) *Spectrum {
	s := &Spectrum{Wavelengths: steps(200, 802, 7)}
	for _, nm := range s.Wavelengths {
		s.Values = append(s.Values, value(nm))
	}
	return s
}

// missingAt300 lists the emissions that are missing at excitation 300 nm.
func missingAt300(c *Corrected) (nm []float64) {
	kept := c.Tensor.Axes()[EmissionMode].Coords
	for _, em := range steps(270, 700, 1) {
		if i := slices.Index(kept, em); i < 0 || math.IsNaN(c.Tensor.At(0, i, 0)) {
			nm = append(nm, em)
		}
	}
	return nm
}

func TestRamanAreaIsInterpolatedInExcitation(t *testing.T) {
	areas := map[float64]float64{348: 900, 351: 1200}
	blank := matrixOf("blank", steps(360, 440, 4), []float64{351, 348},
		func(_, ex float64) float64 { return areas[ex] / (427 - 371) })
	if area := testkit.Must(RamanArea(blank)); !scalar.EqualWithinRel(area, 1100, 1e-12) {
		t.Errorf("area %v, want 1100", area)
	}
	blank.Values[10] = math.NaN()
	_, err := RamanArea(blank)
	testkit.WantError(t, err, "lacks the Raman peak")
}

func TestUnevenBandIncludesItsEnds(t *testing.T) {
	scatter := keepScatter
	scatter.Rayleigh[0] = Band{Below: 20, Above: 5}
	c := testkit.Must(Correct([]*Matrix{flat("s", 1)}, Corrections{Scatter: scatter}))
	if got := missingAt300(c); !slices.Equal(got, steps(280, 305, 1)) {
		t.Errorf("missing at %v, want 280 to 305", got)
	}
	if want := float64(3 * (431 - 26)); c.Tensor.Sum() != want {
		t.Errorf("the other cells sum to %v, want %v", c.Tensor.Sum(), want)
	}
}

func TestDefaultBandsAreStaRdoms(t *testing.T) {
	// The Raman line of 300 nm is at 336.32 nm.
	want := slices.Concat(steps(291, 310, 1), steps(327, 346, 1), steps(591, 610, 1), steps(663, 682, 1))
	if got := missingAt300(testkit.Must(Correct([]*Matrix{flat("s", 1)}, Corrections{}))); !slices.Equal(got, want) {
		t.Errorf("missing at %v, want %v", got, want)
	}
}

func TestInterpolationFillsOnlyScatter(t *testing.T) {
	m := matrixOf("s", steps(270, 700, 1), []float64{300, 310},
		func(em, ex float64) float64 { return em + 1e4*band(em, ex, 1) })
	m.row(200)[0] = math.NaN()
	c := testkit.Must(Correct([]*Matrix{m}, Corrections{Scatter: Scatter{Interpolate: true}}))
	if got := c.Tensor.At(0, 30, 0); !scalar.EqualWithinAbs(got, 300, 1e-6) ||
		!slices.Equal(missingAt300(c), []float64{470}) {
		t.Errorf("the Rayleigh peak became %v, and %v are missing", got, missingAt300(c))
	}
}

func TestInnerFilterNeedsEverySample(t *testing.T) {
	o := Corrections{
		Absorbance: map[string]*Spectrum{"s1": straight(func(float64) float64 { return 0.1 })},
		Scatter:    keepScatter,
	}
	_, err := Correct([]*Matrix{flat("s1", 1), flat("s2", 1)}, o)
	testkit.WantError(t, err, `no spectrum for "s2"`)
	for _, v := range testkit.Must(Correct([]*Matrix{flat("s1", 1)}, o)).Tensor.Values() {
		if !scalar.EqualWithinAbs(v, 1.258925, 1e-6) {
			t.Fatalf("multiplied by %v, want 1.258925", v)
		}
	}
	o.PathCM = 0.1
	if c := testkit.Must(Correct([]*Matrix{flat("s1", 1)}, o)); len(c.Warnings) != 1 ||
		!strings.Contains(c.Warnings[0], "dilute") {
		t.Errorf("a total absorbance of 2 gave the warnings %q", c.Warnings)
	}
}

func TestAllStepsAgreeWithTheFormula(t *testing.T) {
	sample := flat("s", 10)
	sample.Blanks = []*Matrix{flat("b1", 1), flat("b2", 3)}
	emFactor, exFactor := func(nm float64) float64 { return nm / 400 }, func(nm float64) float64 { return 3 - nm/500 }
	absorbance := func(nm float64) float64 { return 1 - nm/1000 }
	c := testkit.Must(Correct([]*Matrix{sample}, Corrections{
		Emission: Range{450, 500}, Excitation: Range{300, 325}, // without the Raman peak
		EmissionFactors: straight(emFactor), ExcitationFactors: straight(exFactor),
		Absorbance: map[string]*Spectrum{"S": straight(absorbance)}, PathCM: 5, Dilution: map[string]float64{"s": 4},
	}))
	area := 2 * exFactor(350) * emFactor(399) * 56
	axes := c.Tensor.Axes()
	for index, got := range c.Tensor.All() {
		em, ex := axes[1].Coords[index[1]], axes[2].Coords[index[2]]
		want := (10 - 2) * emFactor(em) * exFactor(ex) * math.Pow(10, (absorbance(em)+absorbance(ex))/5/2) / area * 4
		if !scalar.EqualWithinRel(got, want, 1e-12) {
			t.Fatalf("%v at %v/%v nm, want %v", got, ex, em, want)
		}
	}
	if c.Unit != RamanUnits || !slices.Equal(sample.Values, flat("s", 10).Values) {
		t.Errorf("the unit is %s, or the input was changed", c.Unit)
	}
}

func TestPaddingAndSaturationAreMissing(t *testing.T) {
	m := matrixOf("s", steps(270, 700, 1), []float64{300, 310}, func(em, ex float64) float64 {
		switch {
		case em <= ex || em == 700:
			return 0
		case em == 400:
			return 9999.9
		}
		return 1
	})
	m.Saturation = 9999.9
	got := missingAt300(testkit.Must(Correct([]*Matrix{m}, Corrections{Scatter: keepScatter})))
	if !slices.Equal(got, []float64{400, 700}) {
		t.Errorf("missing at %v, want 400 and 700", got)
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	short := flat("short", 1).within(Range{300, 600}, Range{})
	withBlank := func(name string, blank *Matrix) *Matrix {
		m := flat(name, 2)
		m.Blanks = []*Matrix{blank}
		return m
	}
	one := []*Matrix{flat("a", 1)}
	for want, c := range map[string]struct {
		samples []*Matrix
		Corrections
	}{
		`"short" on emission 300–600 nm`:   {samples: []*Matrix{short, flat("a", 1), flat("b", 1)}},
		`no blank in the folder of "b"`:    {samples: []*Matrix{withBlank("a", flat("blank", 1)), flat("b", 1)}},
		`the blank "short" is not on`:      {samples: []*Matrix{withBlank("a", short)}},
		`nothing is left of "dark"`:        {samples: []*Matrix{flat("dark", 0)}},
		"`dilution` has no factor for \"a": {one, Corrections{Dilution: map[string]float64{}}},
		`there is no sample "z"`:           {one, Corrections{Exclude: []string{"z"}}},
		`fewer than two wavelengths`:       {one, Corrections{Emission: Range{1, 2}}},
		`does not reach 270 nm`: {
			one, Corrections{EmissionFactors: &Spectrum{[]float64{300, 800}, []float64{1, 1}}},
		},
	} {
		_, err := Correct(c.samples, c.Corrections)
		testkit.WantError(t, err, want)
	}
	testkit.Must(Correct([]*Matrix{short, flat("a", 1)}, Corrections{Emission: Range{300, 600}}))
}
