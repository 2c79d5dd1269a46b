package synth_test

import (
	"fmt"
	"log"

	"github.com/polyad-go/polyad/synth"
)

func ExampleCreate() {
	p, err := synth.Create(synth.Options{Shape: []int{20, 10, 5}, Ranks: []int{3}, Collinearity: 0.9, Missing: 0.25})
	if err != nil {
		log.Fatal(err)
	}
	congruence, _ := p.Truth.Degeneracy()
	fmt.Printf("%v, %g missing, congruence %.3f\n", p.Data.Shape(), p.Data.Missing(), congruence)
	// Output: [20 10 5], 250 missing, congruence 0.729
}

func ExampleExample() {
	p, err := synth.Example("fluorescence")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Description)
	fmt.Println(p.Data.Shape(), p.Data.Axes()[1].Name)
	// Output:
	// simulated fluorescence of 12 noisy mixtures of three fluorophores
	// [12 101 51] emission
}
