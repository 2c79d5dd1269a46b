package diagnose_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/synth"
)

func Example() {
	mixtures, err := synth.Example("fluorescence")
	if err != nil {
		log.Fatal(err)
	}
	evidence, err := diagnose.Ranks(context.Background(), mixtures.Data, []int{1, 2, 3, 4, 5}, diagnose.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rank %d, core consistency %.0f\n", evidence.Suggested, evidence.Candidates[2].CoreConsistency)
	// Output: rank 3, core consistency 100
}
