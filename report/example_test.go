package report_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/synth"
)

func Example() {
	problem, err := synth.Example("fluorescence")
	if err != nil {
		log.Fatal(err)
	}
	page, err := report.New(context.Background(), problem.Truth, report.Options{Data: problem.Data})
	if err != nil {
		log.Fatal(err)
	}
	page.Insert(report.Section{Title: "Calibration", Blocks: []report.Block{
		report.Text("Scores rise in proportion to the concentration."),
		report.Figure{Name: "calibration", Caption: "Three standards.", Panels: []report.Panel{
			report.Lines{
				X: report.Axis{Title: "concentration (µM)"},
				Y: report.Axis{Title: "score"},
				Series: []report.Series{
					{X: []float64{1, 2, 4}, Y: []float64{0.11, 0.19, 0.41}, Style: report.LineAndPoints},
				},
			},
		}},
	}})
	if err := page.Write(io.Discard); err != nil { // or page.Save("model.html")
		log.Fatal(err)
	}
	for _, figure := range page.Figures() {
		fmt.Println(figure.Name)
	}
	// Output:
	// calibration
	// loadings
	// components 1 3
	// residuals
}
