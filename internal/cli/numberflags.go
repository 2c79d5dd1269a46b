package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// parseNumbers reads finite numbers between separators, or returns nil.
func parseNumbers(text, separator string) (numbers []float64) {
	for word := range strings.SplitSeq(text, separator) {
		v, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		numbers = append(numbers, v)
	}
	return numbers
}

// A parsedValue is a flag that keeps its text, and hands it to parse.
type parsedValue struct {
	text  string
	parse func(string) error
}

func parsedVar(set *pflag.FlagSet, name, help string, parse func(string) error) {
	set.Var(&parsedValue{parse: parse}, name, help)
}

func (v *parsedValue) String() string { return v.text }
func (v *parsedValue) Type() string   { return "TEXT" }

func (v *parsedValue) Set(text string) error {
	v.text = text
	return v.parse(text)
}

// interval returns a parser of FROM:TO, which may also be FROM,TO.
func interval(from, to *float64) func(string) error {
	return func(text string) error {
		ends := parseNumbers(strings.Replace(text, ",", ":", 1), ":")
		if len(ends) != 2 || ends[0] >= ends[1] {
			return errors.New("the form is FROM:TO, with the lower number first")
		}
		*from, *to = ends[0], ends[1]
		return nil
	}
}

// parseSeries reads FROM:TO:STEP, or numbers between commas.
func parseSeries(text string) ([]float64, error) {
	const mostSteps = 10000
	if list := parseNumbers(text, ","); list != nil {
		return list, nil
	}
	parts := parseNumbers(text, ":")
	if len(parts) != 3 {
		return nil, errors.New("the forms are FROM:TO:STEP and a list with commas")
	}
	from, step := parts[0], math.Copysign(parts[2], parts[1]-parts[0])
	steps := math.Floor((parts[1]-from)/step + 1e-9)
	if !(steps >= 1 && steps <= mostSteps) {
		return nil, fmt.Errorf("FROM:TO:STEP must give from 2 to %d values", mostSteps)
	}
	series := make([]float64, int(steps)+1)
	for k := range series {
		series[k] = math.Round(1e9*(from+float64(k)*step)) / 1e9
	}
	return series, nil
}
