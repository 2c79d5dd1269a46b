package polyad

import (
	"encoding"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// parseValue sets a field, or an element of a list, from what a person typed.
func parseValue(field reflect.Value, text string) (err error) {
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	var wanted string
	switch value := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return value.UnmarshalText([]byte(text))
	case *time.Duration:
		*value, err = time.ParseDuration(text)
		wanted = "a time, such as 30s"
	case *bool:
		*value, err = strconv.ParseBool(text)
		wanted = "true or false"
	case *int:
		*value, err = strconv.Atoi(text)
		wanted = "a whole number"
	case *uint64:
		*value, err = strconv.ParseUint(text, 10, 64)
		wanted = "a whole number from 0"
	case *float64:
		*value, err = strconv.ParseFloat(text, 64)
		wanted = "a number"
	default:
		field.SetString(text)
	}
	if err != nil {
		return fmt.Errorf("%q is not %s", text, wanted)
	}
	return nil
}

// formatValue is the inverse of parseValue.
func formatValue(field reflect.Value) string {
	return fmt.Sprint(reflect.Indirect(field).Interface())
}

// splitList reads words between commas. One that holds a comma is quoted.
func splitList(text string) ([]string, error) {
	if text == "" {
		return nil, nil
	}
	return csv.NewReader(strings.NewReader(text)).Read()
}

// joinList is the inverse of splitList.
func joinList(words []string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{words}) // a Builder takes everything
	return strings.TrimSuffix(text.String(), "\n")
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
	from, to := parts[0], parts[1]
	step := math.Copysign(parts[2], to-from)
	steps := math.Floor((to-from)/step + 1e-9)
	if !(steps >= 1 && steps <= mostSteps) {
		return nil, fmt.Errorf("FROM:TO:STEP must give from 2 to %d values", mostSteps)
	}
	series := make([]float64, int(steps)+1)
	for k := range series {
		series[k] = math.Round(1e9*(from+float64(k)*step)) / 1e9
	}
	return series, nil
}
