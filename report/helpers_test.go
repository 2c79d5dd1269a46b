package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

func matrix(rows, cols int, entry func(i, j int) float64) *mat.Dense {
	f := mat.NewDense(rows, cols, nil)
	f.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, f)
	return f
}

func uniform(rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	return matrix(rows, cols, func(_, _ int) float64 { return rng.Float64() })
}

func html(t testing.TB, page *report.Page) string {
	t.Helper()
	var text strings.Builder
	if err := page.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func examplePage(t testing.TB, name string) *report.Page {
	problem := testkit.Must(synth.Example(name))
	return testkit.Must(report.New(t.Context(), problem.Truth, report.Options{Data: problem.Data}))
}

func tuckerPage(t testing.TB) *report.Page {
	core := testkit.Must(tensor.NewDense([]int{3, 2, 2}, uniform(12, 1).RawMatrix().Data))
	m := testkit.Must(model.NewTucker(core, uniform(50, 3), uniform(6, 2), uniform(20, 2)))
	m.Run = &model.Run{History: []float64{0.5, 0.2, 0.11, 0.1}, Stop: model.MaxIter}
	return testkit.Must(report.New(t.Context(), m, report.Options{Data: testkit.Must(m.Dense())}))
}

var awkwardLabels = []string{
	`<script>document.title="run"</script>`, `</text></svg><img src=x>`, `"&amp;' $x^2$`, strings.Repeat("long", 5000),
	"Łódź λ Москва", "東京都渋谷区", "القاهرة", "a\x00b\nc\xff", "",
}

// networkPage has awkward text wherever a user's text can go.
func networkPage(t testing.TB) *report.Page {
	people := uniform(len(awkwardLabels), 3)
	m := testkit.Must(model.NewCP(nil, people, people, uniform(7, 3)))
	person := tensor.Axis{Name: awkwardLabels[1] + awkwardLabels[3], Labels: awkwardLabels}
	m.Axes = []tensor.Axis{
		person,
		person,
		{Name: "day", Unit: awkwardLabels[0], Bin: "weekday", Labels: strings.Fields("Mon Tue Wed Thu Fri Sat Sun")},
	}
	m.Run = &model.Run{Command: []string{"polyad", "cp", "it's <b>$HOME.csv"}, Method: awkwardLabels[0]}
	return testkit.Must(
		report.New(t.Context(), m,
			report.Options{Data: testkit.Must(m.Dense()), Title: awkwardLabels[3], Warnings: awkwardLabels[:4]}),
	)
}

// panels returns one panel of each kind, with values of that size.
func panels(unit float64) []report.Panel {
	hill := matrix(30, 40, func(i, j int) float64 {
		if i == j {
			return math.NaN()
		}
		return unit * math.Sin(float64(i)/7) * math.Exp(-math.Pow(float64(j-15)/12, 2))
	})
	scalp := report.Scalp{Title: "Scalp", Z: report.Axis{Title: "µV"}}
	for k := range 32 {
		y, x := math.Sincos(2.4 * float64(k))
		radius := math.Sqrt(float64(k) / 30)
		scalp.X, scalp.Y = append(scalp.X, radius*x), append(scalp.Y, radius*y)
		scalp.Values = append(scalp.Values, unit*math.Sin(3*radius*y)*math.Cos(radius*x))
		scalp.Labels = append(scalp.Labels, fmt.Sprint("E", k+1))
	}
	scaled := func(values ...float64) []float64 {
		for k := range values {
			values[k] *= unit
		}
		return values
	}
	y, low, high := scaled(9, 4, 2, 1.8), scaled(8, 3, 1.5, 1), scaled(10, 5, 3, 2)
	return []report.Panel{
		report.Lines{
			Title: "Lines",
			X:     report.Axis{Title: "rank"},
			Y:     report.Axis{Title: "error", Log: true},
			Marks: []report.Mark{{At: 3, Vertical: true, Label: "chosen"}},
			Series: []report.Series{
				{Name: "fit", Y: y, Low: low, High: high, Style: report.LineAndPoints},
				{Name: "hold-out", Y: scaled(12, 8, 6, 7), Low: scaled(11, 7, 5, 5), High: scaled(13, 9, 7, 9)},
			},
		},
		report.Bars{Title: "Bars", Labels: awkwardLabels[4:7], Values: scaled(3, -1, 2)},
		report.Scatter{
			Title:  "Scatter",
			Points: []report.Point{{X: 1, Y: unit, Label: "one"}, {X: 2, Y: 3 * unit, Label: "two", Color: 2}},
		},
		report.HeatMap{Title: "Heat map", Values: hill},
		report.Contours{Title: "Contours", Values: hill, Z: report.Axis{Title: "intensity"}},
		scalp,
	}
}

func vocabularyPage() *report.Page {
	return &report.Page{
		Title: "Panels",
		Sections: []report.Section{
			{Title: "All", Blocks: []report.Block{report.Figure{Name: "all", Panels: panels(1)}}},
		},
	}
}
