package model

import (
	"math"
)

// A Link maps a model's linear value m to the data's expected value.
type Link string

// The links.
const (
	Identity Link = ""      // m
	Log      Link = "log"   // eᵐ
	Logit    Link = "logit" // 1/(1+e⁻ᵐ)
	Odds     Link = "odds"  // m/(1+m)
)

// links holds each link's function, and nil for the identity.
var links = map[Link]func(float64) float64{
	Identity: nil,
	Log:      math.Exp,
	Logit:    func(m float64) float64 { return 1 / (1 + math.Exp(-m)) },
	Odds:     func(m float64) float64 { return m / (1 + m) },
}

// Apply replaces linear values by expected values.
func (l Link) Apply(values []float64) {
	if link := links[l]; link != nil {
		for k, m := range values {
			values[k] = link(m)
		}
	}
}
