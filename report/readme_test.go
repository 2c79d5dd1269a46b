package report_test

import (
	"flag"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/synth"
)

var update = flag.Bool("update", false, "rewrite the README's figure")

// TestReadmeFigure checks the figure's words and not its bytes, whose last
// digits may depend on the CPU.
func TestReadmeFigure(t *testing.T) {
	const path = "../docs/loadings.svg"
	tables := kernel.Supported()
	if *update { // every CPU has the last
		kernel.Active = tables[len(tables)-1]
	}
	m := testkit.Must(
		cp.Fit(t.Context(), testkit.Must(synth.Example("fluorescence")).Data, 3, cp.Options{Threads: 1, Tol: 1e-10}),
	).Model
	for _, factor := range m.Factors { // so that they seldom do
		factor.Apply(func(_, _ int, v float64) float64 { return math.Round(1000*v) / 1000 }, factor)
	}
	figure := testkit.Must(report.New(t.Context(), m, report.Options{})).Figures()[0]
	if *update {
		if err := figure.Save(path); err != nil {
			t.Fatal(err)
		}
	}
	var fresh strings.Builder
	if err := figure.Write(&fresh, report.SVG); err != nil {
		t.Fatal(err)
	}
	words := func(svg string) string { return regexp.MustCompile(`<[^>]*>|\s`).ReplaceAllString(svg, "") }
	if words(fresh.String()) != words(string(testkit.Must(os.ReadFile(path)))) {
		t.Errorf("%s is out of date: run go generate ./report", path)
	}
}
