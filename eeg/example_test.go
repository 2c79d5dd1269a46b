package eeg_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eeg"
)

func Example() {
	ctx := context.Background()
	recording, err := eeg.Simulate() // or eeg.ReadSet("subject.set")
	if err != nil {
		log.Fatal(err)
	}
	wavelets := &eeg.Wavelets{Frequencies: []float64{6, 10, 15, 22, 30}}
	data, err := eeg.Prepare(ctx, recording, eeg.Options{Wavelets: wavelets, Average: true})
	if err != nil {
		log.Fatal(err)
	}
	result, err := cp.Fit(ctx, data.Tensor, 2, data.FitOptions())
	if err != nil {
		log.Fatal(err)
	}
	components, err := data.Describe(result.Model)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range components {
		fmt.Printf("%g Hz under %s at %.1f s\n", c.Frequency, c.Channel, c.Time/1000)
	}
	// Unordered output:
	// 10 Hz under O2 at 0.7 s
	// 22 Hz under C3 at 0.3 s
}
