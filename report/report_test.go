package report_test

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

func TestEachModeIsDrawnAsSuitsIt(t *testing.T) {
	wave := matrix(60, 2, func(i, r int) float64 { return math.Sin(float64(i*(r+1)) / 9) })
	ids := uniform(900, 2)
	ids.Set(41, 0, -5)
	m := testkit.Must(model.NewCP(nil, wave, ids, uniform(30, 2)))
	m.Axes[2].Coords = uniform(30, 1).RawMatrix().Data
	before := m.Clone()
	row := testkit.Must(report.New(t.Context(), m, report.Options{})).Figures()[2].Panels
	if lines := row[0].(report.Lines); !slices.Equal(lines.Series[0].Y, mat.Col(nil, 0, wave)) {
		t.Errorf("the smooth mode is drawn as %v", lines)
	}
	if bars := row[1].(report.Bars); len(bars.Values) != 10 || bars.Labels[0] != "42" || bars.Values[0] != -5 {
		t.Errorf("the rough mode is drawn as %v", bars)
	}
	if lines := row[2].(report.Lines); !slices.Equal(lines.Series[0].X, m.Axes[2].Coords) {
		t.Errorf("the mode with coordinates is drawn as %v", lines)
	}
	if !mat.Equal(m.Factors[1], before.Factors[1]) {
		t.Error("the model was changed")
	}
}

func TestPageNamesOutliersAndDegeneracy(t *testing.T) {
	problem := testkit.Must(synth.Example("fluorescence"))
	if text := html(t, examplePage(t, "fluorescence")); !strings.Contains(text, "No slice stands out") ||
		strings.Contains(text, "Warning") {
		t.Error("a sound model is doubted")
	}
	values := problem.Data.Values()
	for e := range len(values) / 12 {
		values[e] *= 1.5
	}
	text := html(t, testkit.Must(report.New(t.Context(), problem.Truth, report.Options{Data: problem.Data})))
	if !strings.Contains(text, "<td>sample</td><td>S01</td>") {
		t.Error("the spoilt sample is not named")
	}
	near, opposite := mat.NewDense(2, 2, []float64{1, 1, 0, 0.1}), mat.NewDense(2, 2, []float64{1, -1, 0.1, 0})
	text = html(
		t,
		testkit.Must(report.New(t.Context(), testkit.Must(model.NewCP(nil, near, near, opposite)), report.Options{})),
	)
	if !strings.Contains(text, "components 1 and 2 are degenerate") || !strings.Contains(text, "they need the data") {
		t.Error("the degeneracy, or why there are no residuals, goes unsaid")
	}
}

func TestEachDoubtIsSaidOnceWhateverTheWarnings(t *testing.T) {
	near, opposite := mat.NewDense(2, 2, []float64{1, 1, 0, 0.1}), mat.NewDense(2, 2, []float64{1, -1, 0.1, 0})
	m := testkit.Must(model.NewCP(nil, near, near, opposite))
	m.Run = &model.Run{Stop: model.MaxIter}
	doubts := []string{"components 1 and 2 are degenerate", "the fit did not converge"}
	for _, warnings := range [][]string{
		{"convergence.csv gives no value for the label macular degeneration"},
		{doubts[0] + ": try a lower rank", doubts[1] + " in 5 sweeps"},
	} {
		text := html(t, testkit.Must(report.New(t.Context(), m, report.Options{Warnings: warnings})))
		for _, doubt := range doubts {
			if times := strings.Count(text, doubt); times != 1 {
				t.Errorf("after the warnings %q, the page says %q %d times", warnings, doubt, times)
			}
		}
	}
}

func TestLargeModelsGiveSmallPages(t *testing.T) {
	long := testkit.Must(model.NewCP(nil, uniform(1_000_000, 2), uniform(3, 2)))
	series := long.Clone()
	series.Axes[0].Bin = "1m"
	for name, m := range map[string]*model.Model{
		"a million labels": long,
		"a million times":  series,
		"rank 200":         testkit.Must(model.NewCP(nil, uniform(300, 200), uniform(400, 200), uniform(50, 200))),
		"NMF":              testkit.Must(model.NewNMF(nil, uniform(20_000, 20), uniform(3000, 20))),
	} {
		if size := len(html(t, testkit.Must(report.New(t.Context(), m, report.Options{})))); size > 1<<20 {
			t.Errorf("%s: the page has %d bytes", name, size)
		}
	}
}

func TestAnyValidModelHasAPage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 3, 13}), 2, 3).Draw(t, "shape")
		rank, unit := rapid.SampledFrom([]int{1, 2, 7}).
			Draw(t, "rank"),
			rapid.SampledFrom([]float64{0, 1, -1, 1e-200, 1e200}).
				Draw(t, "unit")
		var factors []*mat.Dense
		for _, size := range shape {
			factors = append(factors, uniform(size, rank))
		}
		factors[0].Scale(unit, factors[0])
		m := testkit.Must(model.NewCP(nil, factors...))
		if other := rapid.Bool().Draw(t, "other"); other && len(shape) == 2 && unit >= 0 {
			m.Kind = model.NMF
		} else if other {
			ranks := m.Ranks()
			m = testkit.Must(
				model.NewTucker(
					testkit.Must(tensor.NewDense(ranks, uniform(int(tensor.Size(ranks)), 1).RawMatrix().Data)),
					factors...),
			)
		}
		var text strings.Builder
		if err := testkit.Must(report.New(t.Context(), m, report.Options{Data: testkit.Must(m.Dense())})).
			Write(&text); err != nil {
			t.Fatal(err)
		}
		checkFinite(t, text.String())
	})
}

func checkFinite(t interface{ Errorf(string, ...any) }, picture string) {
	for line := range strings.Lines(picture) {
		if !strings.Contains(line, "base64") &&
			(strings.Contains(line, "NaN") || strings.Contains(line, "+Inf") || strings.Contains(line, "-Inf")) {
			t.Errorf("a number is not finite in %.200s", line)
			return
		}
	}
}

func TestPanelsTakeValuesOfAnySize(t *testing.T) {
	for _, unit := range []float64{0, -1, 1e-310, 1e-200, 1e200, 1e307, math.Inf(1), math.NaN()} {
		for _, panel := range panels(unit) {
			var picture strings.Builder
			if err := (report.Figure{Panels: []report.Panel{panel}}).Write(&picture, report.SVG); err != nil &&
				!strings.Contains(err.Error(), "no values") {
				t.Errorf("%T, unit %g: %v", panel, unit, err)
			}
			checkFinite(t, picture.String())
		}
	}
}

func TestFiguresThatDoNotAddUpAreRefused(t *testing.T) {
	one := []float64{1}
	for _, panel := range []report.Panel{
		nil,
		report.Lines{Series: []report.Series{{X: one}}},
		report.Lines{Series: []report.Series{{Y: one, Low: one}}},
		report.Bars{Values: one},
		report.HeatMap{},
		report.HeatMap{Values: uniform(2, 2), X: report.Axis{Labels: []string{"a"}}},
		report.Contours{Values: uniform(2, 2), Rows: one},
		report.Scalp{Values: one},
	} {
		if err := (report.Figure{Panels: []report.Panel{panel}}).Write(io.Discard, report.SVG); err == nil {
			t.Errorf("%+v was drawn", panel)
		}
	}
}

func TestContoursLeaveHolesOpen(t *testing.T) {
	crater := matrix(
		41,
		41,
		func(i, j int) float64 { return math.Exp(-math.Pow(math.Hypot(float64(i-20), float64(j-20))-14, 2) / 9) },
	)
	path := filepath.Join(t.TempDir(), "crater.PNG")
	if err := (report.Figure{Panels: []report.Panel{report.Contours{Values: crater}}}).Save(path); err != nil {
		t.Fatal(err)
	}
	file := testkit.Must(os.Open(path))
	defer file.Close()
	picture := testkit.Must(png.Decode(file))
	size := picture.Bounds().Size()
	grey := func(x, y int) uint8 { return color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y }
	if floor, rim := grey(size.X/2, size.Y/2), grey(size.X/2, size.Y*165/1000); floor > 60 || rim < 180 {
		t.Errorf("the floor has brightness %d and the rim %d", floor, rim)
	}
}

func TestSaveFigures(t *testing.T) {
	page := &report.Page{
		Sections: []report.Section{{Blocks: []report.Block{&report.Figure{Name: "../Rank: 3", Panels: panels(1)[2:]}}}},
	}
	folder := filepath.Join(t.TempDir(), "figures")
	for format, start := range map[report.Format]string{report.SVG: "<svg", report.PNG: "\x89PNG", report.PDF: "%PDF"} {
		if err := page.SaveFigures(folder, format); err != nil {
			t.Fatal(err)
		}
		picture := testkit.Must(os.ReadFile(filepath.Join(folder, fmt.Sprint("01-rank-3.", format))))
		if !strings.HasPrefix(string(picture), start) {
			t.Errorf("the %s file begins %q", format, picture[:4])
		}
	}
	if err := page.SaveFigures(folder, "gif"); err == nil {
		t.Error("GIF was accepted")
	}
}

func TestPagesRepeatAndHonourTheContext(t *testing.T) {
	if first := html(t, examplePage(t, "grades")); first != html(t, examplePage(t, "grades")) {
		t.Error("two pages of one model differ")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	problem := testkit.Must(synth.Example("fluorescence"))
	if _, err := report.New(ctx, problem.Truth, report.Options{Data: problem.Data}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestWarningsNameOptionsAsFlags(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, uniform(4, 1), uniform(3, 1)))
	page := testkit.Must(report.New(t.Context(), m, report.Options{Warnings: []string{"raise `max-iter`"}}))
	if !strings.Contains(html(t, page), "raise --max-iter") {
		t.Error("the page does not spell the option")
	}
}
