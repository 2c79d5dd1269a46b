package coord

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// parseValue reads any spelling of a value. NaN and NA mean missing.
func parseValue(word string) (float64, error) {
	if value, ok := textio.Float(word); ok {
		return value, nil
	}
	if word == "NA" || word == "-nan" { // as R and C print them
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(word, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%.40q is not a number", word)
	}
	return value, nil
}

func parseFinite(word string) (float64, error) {
	value, err := parseValue(word)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a finite number", word)
	}
	return value, err
}

// parseWhole reads an index or a count of at most limit, which may be spelled
// as a float because numpy.savetxt does so.
func parseWhole(word string, limit float64) (int, error) {
	value, err := parseValue(word)
	if err != nil || value != math.Floor(value) || value < 0 || value > limit {
		return 0, fmt.Errorf("%.40q is not a whole number from 0 to %.0f", word, limit)
	}
	return int(value), nil
}
