package travel_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/travel"
)

func Example() {
	history, today, links := travel.ExampleCity()
	r, err := travel.Fit(context.Background(), history, travel.Options{Links: links})
	if err != nil {
		log.Fatal(err)
	}
	e, err := travel.Open(r.Model)
	if err != nil {
		log.Fatal(err)
	}
	e, _, err = e.Fold(today)
	if err != nil {
		log.Fatal(err)
	}
	// Many have driven the first two links, and nobody the last.
	estimate, err := e.Estimate(
		travel.Query{Path: []string{"j46-j47", "j47-j48", "j48-j49"}, Driver: "driver7", Depart: e.End()},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, piece := range estimate.Pieces {
		fmt.Println(piece.Links, piece.Observed)
	}
	// Output:
	// [j46-j47 j47-j48] true
	// [j48-j49] false
}
