package nmf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/nmf"
	"github.com/polyad-go/polyad/synth"
)

func Example() {
	ctx := context.Background()
	grades, err := synth.Example("grades")
	if err != nil {
		log.Fatal(err)
	}
	rank, _, err := nmf.ChooseRank(ctx, grades.Data, nmf.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := nmf.Fit(ctx, grades.Data, rank, nmf.Options{Adaptive: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.W.Dims())
	fmt.Println(r.H.Dims())
	fmt.Printf("error %.2f\n", r.Error)
	// Output:
	// 264 6
	// 6 319
	// error 0.40
}
