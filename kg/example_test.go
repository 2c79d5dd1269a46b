package kg_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/synth"
)

func Example() {
	company, err := synth.Example("company") // or tensorio.LoadTriples
	if err != nil {
		log.Fatal(err)
	}
	result, err := kg.Fit(context.Background(), company.Data, kg.Options{Rank: 16})
	if err != nil {
		log.Fatal(err)
	}
	answers, err := kg.Ask(result.Model, kg.Query{Head: "team03", Relation: "based_in", Top: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stop, answers[0].Entity)
	// Output: converged city3
}
