package eem

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// twoComponents has four samples, of which the last was halved before the fit.
func twoComponents() *Components {
	m := testkit.Must(model.NewCP(
		[]float64{10, 1},
		mat.NewDense(4, 2, []float64{1, 9, 2, 3, 3, 6, 2, 1}),
		mat.NewDense(2, 2, []float64{0.1, 2, 0.4, 1}),
		mat.NewDense(2, 2, []float64{0.5, 0, 0.25, 3}),
	))
	m.Axes = []tensor.Axis{
		{Labels: []string{"a", "b", "c", "d"}},
		{Coords: []float64{400, 410.5}},
		{Coords: []float64{250, 260}},
	}
	m.Preprocessing = &model.Preprocessing{
		Steps:  model.Steps{Scale: []int{SampleMode}},
		Shape:  m.Shape(),
		Scales: [][]float64{{1, 1, 1, 2}},
	}
	return testkit.Must(Describe(m))
}

func TestFmaxIncludesWeightPeaksAndScale(t *testing.T) {
	c := twoComponents()
	if want := mat.NewDense(4, 2, []float64{2, 54, 4, 18, 6, 36, 8, 12}); !mat.EqualApprox(c.Fmax, want, 1e-12) {
		t.Errorf("Fmax is\n%v", mat.Formatted(c.Fmax))
	}
	if want := []Peak{{250, 410.5}, {260, 400}}; !slices.Equal(c.Peaks, want) {
		t.Errorf("the peaks are %v, want %v", c.Peaks, want)
	}
}

func TestALoneSampleAndAPeakOnTheRayleighLineAreNamed(t *testing.T) {
	m := testkit.Must(
		model.NewCP(
			nil,
			mat.NewDense(1, 2, []float64{1, 1}),
			mat.NewDense(2, 2, []float64{0, 1, 1, 0}),
			mat.NewDense(2, 2, []float64{0, 0, 1, 1}),
		),
	)
	m.Axes = []tensor.Axis{{}, {Coords: []float64{300, 400}}, {Coords: []float64{250, 300}}}
	if warnings := testkit.Must(
		Describe(m),
	).Warnings; len(warnings) != 2 || !strings.HasPrefix(warnings[0], "one sample") ||
		!strings.HasPrefix(warnings[1], "C2 peaks") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestOpenFluorLayout(t *testing.T) {
	var file strings.Builder
	if err := twoComponents().WriteOpenFluor(&file, map[string]string{"name": "two\nlines"}); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(file.String(), "\n")
	for i, want := range map[int]string{
		1: "# Fluorescence Model", 3: "name\ttwo lines", 12: "nSample\t4", 19: "description\t", 22: "#",
		23: "Ex\t250\t1.00000000\t0.00000000", 26: "Em\t410.5\t1.00000000\t0.50000000", 27: "",
	} {
		if lines[i] != want {
			t.Errorf("line %d is %q, want %q", i+1, lines[i], want)
		}
	}
}

func TestCalibrationGivesEachAnalyteItsOwnComponent(t *testing.T) {
	lines, warnings, err := twoComponents().Calibrate([]Quantity{
		{"x", map[string]float64{"a": 5, "B": 1, "c.csv": 3}},
		{"y", map[string]float64{"a": 10, "b": 20, "c": 30, "lost": 1}},
		{"z", map[string]float64{"a": 1, "b": 2, "c": 9}},
	})
	if err != nil || len(lines) != 2 {
		t.Fatal(lines, err)
	}
	x, y := lines[0], lines[1]
	if x.Component != 1 || y.Component != 0 ||
		!floats.EqualApprox(
			[]float64{x.Slope, x.Intercept, x.Found[3], y.Found[3], y.RMSE}, []float64{9, 9, 1.0 / 3, 40, 0}, 1e-12,
		) {
		t.Errorf("got %+v", lines)
	}
	if len(warnings) != 2 || !strings.Contains(warnings[0], `"lost"`) ||
		!strings.Contains(warnings[1], `"z" is not calibrated`) {
		t.Errorf("the warnings are %q", warnings)
	}
	_, _, err = twoComponents().Calibrate([]Quantity{{"x", map[string]float64{"a": 1, "b": 2}}})
	testkit.WantError(t, err, "a calibration needs 3")
}

func TestRawStudyGivesBackItsFluorophores(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "study")
	if err := WriteExample(folder); err != nil {
		t.Fatal(err)
	}
	absorbance := testkit.Must(ReadAbsorbance(filepath.Join(folder, "absorbance"), ReadOptions{}))
	data := testkit.Must(
		Correct(testkit.Must(ReadFolder(folder, ReadOptions{})).Samples, Corrections{Absorbance: absorbance}),
	)
	c := testkit.Must(Describe(testkit.Must(cp.Fit(t.Context(), data.Tensor, 3, FitOptions())).Model))
	lines, warnings, err := c.Calibrate(
		testkit.Must(ReadQuantities(filepath.Join(folder, "standards.csv"), ReadOptions{})),
	)
	if err != nil || warnings != nil {
		t.Fatal(warnings, err)
	}
	for k, f := range fluorophores {
		if line := lines[k]; math.Abs(line.Slope/f.brightness-1) > 0.03 {
			t.Errorf("%s gives %v Raman units, want %v", f.name, line.Slope, f.brightness)
		}
		for i, nm := range c.Axes[EmissionMode].Coords {
			got := c.Emission.At(i, lines[k].Component)
			want := band(nm, f.peak.Emission, f.width.Emission)
			if math.Abs(got-want) > 0.02 {
				t.Fatalf("%s emits %v at %v nm, want %v", f.name, got, nm, want)
			}
		}
	}
}
