package eem_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eem"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	scratch, err := os.MkdirTemp("", "eem")
	check(err)
	defer os.RemoveAll(scratch)
	folder := filepath.Join(scratch, "study")
	check(eem.WriteExample(folder))

	study, err := eem.ReadFolder(filepath.Join(folder, "samples"), eem.ReadOptions{})
	check(err)
	absorbance, err := eem.ReadAbsorbance(filepath.Join(folder, "absorbance"), eem.ReadOptions{})
	check(err)
	data, err := eem.Correct(study.Samples, eem.Corrections{Absorbance: absorbance})
	check(err)
	result, err := cp.Fit(context.Background(), data.Tensor, 3, eem.FitOptions())
	check(err)
	components, err := eem.Describe(result.Model)
	check(err)

	standards, err := eem.ReadQuantities(filepath.Join(folder, "standards.csv"), eem.ReadOptions{})
	check(err)
	calibrations, _, err := components.Calibrate(standards)
	check(err)
	for _, c := range calibrations {
		fmt.Printf("%s: excited at %g nm, %.1f %s a unit\n",
			c.Analyte, components.Peaks[c.Component].Excitation, c.Slope, data.Unit)
	}
	// Output:
	// tryptophan: excited at 280 nm, 0.5 RU a unit
	// humic: excited at 330 nm, 0.3 RU a unit
	// salicylate: excited at 300 nm, 0.4 RU a unit
}
