package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// A choice is a flag's value that is one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

// choiceVar defines a flag that takes one of the words, which a shell completes.
func choiceVar[T ~string](set *pflag.FlagSet, value *T, name, help string, words ...T) {
	c := choice[T]{value: value}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	what, _, _ := strings.Cut(help, " (default")
	set.Var(c, name, what+": "+strings.Join(c.words, ", ")+help[len(what):])
	_ = set.SetAnnotation(name, choicesKey, c.words) // just defined
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "WORD" }

func (c choice[T]) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("the choices are %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

// shapeVar defines a flag that takes sizes, as 4,3,5 or 4x3x5.
func shapeVar(set *pflag.FlagSet, shape *[]int, name, help string) {
	set.Var((*sizes)(shape), name, help)
}

type sizes []int

func (s *sizes) String() string { return strings.ReplaceAll(tensor.FormatShape(*s), "×", ",") }

func (s *sizes) Type() string { return "SIZES" }

func (s *sizes) Set(text string) error {
	*s = nil
	for word := range strings.SplitSeq(strings.NewReplacer("x", ",", "×", ",").Replace(text), ",") {
		size, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || size < 1 {
			return fmt.Errorf("%q is not a whole number from 1", word)
		}
		*s = append(*s, size)
	}
	return nil
}

// parseNumbers reads finite numbers between separators, or returns nil.
func parseNumbers(text, separator string) (list []float64) {
	for word := range strings.SplitSeq(text, separator) {
		v, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || !numbers.Finite(v) {
			return nil
		}
		list = append(list, v)
	}
	return list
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
