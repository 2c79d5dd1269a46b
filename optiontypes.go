package polyad

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Rank is a number of components, or Auto.
type Rank int

// Auto chooses the rank from the evidence, as [ChooseRank] does.
const Auto Rank = -1

// String returns the number, or "auto".
func (r Rank) String() string {
	if r == Auto {
		return "auto"
	}
	return strconv.Itoa(int(r))
}

// UnmarshalText reads a number, or "auto".
func (r *Rank) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "auto") {
		*r = Auto
		return nil
	}
	number, _ := strconv.Atoi(string(text))
	if number < 1 || number > model.MaxRank {
		return fmt.Errorf("it must be from 1 to %d, or auto", model.MaxRank)
	}
	*r = Rank(number)
	return nil
}

func (r *Rank) declare(set *optionSet) {
	set.group = GroupFitting
	set.add(r, "rank", "fit `R` components; auto chooses them, as the command rank does")
}

// or returns the number of components that was given, or else another.
func (r Rank) or(other int) int {
	if r == 0 || r == Auto {
		return other
	}
	return int(r)
}

// Sizes are those of a tensor's modes, or of a Tucker core's.
type Sizes []int

// String spells them as 4,3,5.
func (s Sizes) String() string { return strings.ReplaceAll(tensor.FormatShape(s), "×", ",") }

// UnmarshalText reads 4,3,5 or 4x3x5.
func (s *Sizes) UnmarshalText(text []byte) error {
	*s = nil
	for word := range strings.SplitSeq(strings.NewReplacer("x", ",", "×", ",").Replace(string(text)), ",") {
		size, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || size < 1 {
			return fmt.Errorf("%q is not a whole number from 1", word)
		}
		*s = append(*s, size)
	}
	return nil
}

// An Interval is a range of times or wavelengths.
type Interval struct{ From, To float64 }

// String spells it as FROM:TO.
func (i Interval) String() string { return fmt.Sprint(i.From, ":", i.To) }

// UnmarshalText reads FROM:TO or FROM,TO.
func (i *Interval) UnmarshalText(text []byte) error {
	ends := parseNumbers(strings.Replace(string(text), ",", ":", 1), ":")
	if len(ends) != 2 || ends[0] >= ends[1] {
		return errors.New("the form is FROM:TO, with the lower number first")
	}
	*i = Interval{From: ends[0], To: ends[1]}
	return nil
}

// A Start is how a fit begins: by a method, or from a model that may leave modes out.
type Start struct {
	Method cp.Init
	Model  Source
}

// String returns the method's name, or the model's.
func (s Start) String() string { return cmp.Or(string(s.Method), s.Model.String()) }

// UnmarshalText takes any word but a method's name for the path of a model.
func (s *Start) UnmarshalText(text []byte) error {
	switch method := cp.Init(strings.ToLower(string(text))); method {
	case cp.Rehearsed, cp.Random, cp.SVD:
		*s = Start{Method: method}
	case "nndsvd": // which is what cp.SVD is under nonnegativity
		*s = Start{Method: cp.SVD}
	default:
		*s = Start{Model: File(string(text))}
	}
	return nil
}
