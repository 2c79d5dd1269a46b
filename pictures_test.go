package polyad_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

//go:generate go test -run TestPicturesAreCurrent -update

var update = flag.Bool("update", false, "rewrite the manual's pictures")

// TestPicturesAreCurrent checks the words of the manual's pictures and not their numbers, whose last
// digits may depend on the CPU.
func TestPicturesAreCurrent(t *testing.T) {
	fastest := kernel.Active
	t.Cleanup(func() { kernel.Active = fastest })
	tables := kernel.Supported()
	kernel.Active = tables[len(tables)-1] // every CPU has the last

	x := testkit.Must(synth.Example("fluorescence")).Data
	tooLow, right := pageOfRank(t, x, 2), pageOfRank(t, x, 3)
	bothRanks := slices.Concat(residuals(t, tooLow, 2), residuals(t, right, 3))
	pictures := map[string]report.Figure{
		"loadings":            figureNamed(t, right, "loadings"),
		"tutorial-data":       landscapes(x, 4, 7, 10),
		"tutorial-rank":       rankEvidence(t, x),
		"tutorial-components": figureNamed(t, right, "components"),
		"tutorial-residuals":  {Panels: bothRanks, RowHeight: 1.6},
	}
	for name, figure := range pictures {
		path := filepath.Join("docs", name+".svg")
		var fresh strings.Builder
		if err := figure.Write(&fresh, report.SVG); err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(path) // an absent picture is out of date
		current := wordsOf(fresh.String()) == wordsOf(string(saved))
		if !*update {
			if !current {
				t.Errorf("%s is out of date: run go generate .", path)
			}
			continue
		}
		if current && name == "tutorial-rank" {
			continue // the evidence for ranks that are too high changes with any change of rounding
		}
		if err := figure.Save(path); err != nil {
			t.Fatal(err)
		}
	}
}

var markupOrNoLetter = regexp.MustCompile(`<[^>]*>|\PL`)

func wordsOf(svg string) string { return markupOrNoLetter.ReplaceAllString(svg, "") }

// pageOfRank is the report of the tutorial's fit at a rank.
func pageOfRank(t *testing.T, x tensor.Tensor, rank int) *report.Page {
	options := cp.Options{Constraint: cp.NonNegative, Threads: 1, Tol: 1e-10}
	m := testkit.Must(cp.Fit(t.Context(), x, rank, options)).Model
	for _, factor := range m.Factors { // so that the bytes seldom depend on the CPU
		factor.Apply(func(_, _ int, v float64) float64 { return math.Round(1e4*v) / 1e4 }, factor)
	}
	return testkit.Must(report.New(t.Context(), m, report.Options{Data: x}))
}

func rankEvidence(t *testing.T, x tensor.Tensor) report.Figure {
	request := &polyad.ChooseRank{Data: polyad.Source{Tensor: x}, Ranks: []string{"1-5"}}
	request.Nonneg = []polyad.Mode{polyad.AllModes}
	request.Threads = 1
	request.Report = polyad.InMemory
	figure := figureNamed(t, testkit.Must(polyad.Run(t.Context(), request)).Page, "rank")
	figure.RowHeight = 1.9
	return figure
}

// landscapes draws the slices of some samples on one scale.
func landscapes(x tensor.Tensor, samples ...int) (figure report.Figure) {
	axes := x.Axes()
	emission, excitation := axes[1].Coords, axes[2].Coords
	size := len(emission) * len(excitation)
	for _, sample := range samples {
		figure.Panels = append(figure.Panels, report.Contours{
			Title:   axes[0].Label(sample),
			X:       report.AxisOf(axes[1], 1),
			Y:       report.AxisOf(axes[2], 2),
			Z:       report.Axis{Min: 0, Max: 900},
			Values:  mat.NewDense(len(emission), len(excitation), x.Values()[sample*size:][:size]).T(),
			Rows:    excitation,
			Columns: emission,
		})
	}
	return figure
}

// residuals returns the page's panel of residuals for each mode, without those of leverage beside them.
func residuals(t *testing.T, page *report.Page, rank int) (panels []report.Panel) {
	for pair := range slices.Chunk(figureNamed(t, page, "residuals").Panels, 2) {
		panel := pair[0].(report.Lines)
		panel.Title = fmt.Sprint("Rank ", rank)
		panel.Y.Max = 150 // one scale for both ranks
		panels = append(panels, panel)
	}
	return panels
}

func figureNamed(t *testing.T, page *report.Page, prefix string) report.Figure {
	for _, figure := range page.Figures() {
		if strings.HasPrefix(figure.Name, prefix) {
			return figure
		}
	}
	t.Fatalf("the page has no figure %q", prefix)
	return report.Figure{}
}
