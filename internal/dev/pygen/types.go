package main

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/polyad-go/polyad"
)

// annotations holds the Python types of the Go types that are no plain number or text.
var annotations = map[reflect.Type]string{
	reflect.TypeFor[polyad.Source]():   "Data",
	reflect.TypeFor[polyad.Start]():    "Data",
	reflect.TypeFor[polyad.Mode]():     "Mode",
	reflect.TypeFor[polyad.Rank]():     `int | Literal["auto"]`,
	reflect.TypeFor[polyad.Sizes]():    "int | Sequence[int] | str",
	reflect.TypeFor[polyad.Interval](): "tuple[float, float] | str",
	reflect.TypeFor[time.Duration]():   "timedelta | float | str",
	reflect.TypeFor[bool]():            "bool",
	reflect.TypeFor[int]():             "int",
	reflect.TypeFor[uint64]():          "int",
	reflect.TypeFor[float64]():         "float",
}

// textAnnotations holds the Python types of options that are text, by their placeholders.
var textAnnotations = map[string]string{
	"FILE": "Path", "FOLDER": "Path", "PATH": "Path",
	"NAME": "str", "COLUMN": "str", "COLUMNS": "str", "LOSS": "str", "ENCODING": "str", "ZONE": "str",
	"TYPE": "str", "CHANNELS": "str", "MODES": "str",
	"ENTITY": "str | int", "VEHICLE": "str | int", "TIME": "str | datetime",
}

// formOf names the member of Form that turns an argument into a value in memory. It is
// empty for an option that takes none.
func formOf(o *polyad.Option) string {
	isSource := o.Type() == reflect.TypeFor[polyad.Source]() || o.Type() == reflect.TypeFor[polyad.Start]()
	switch {
	case isSource && o.List():
		return "SOURCES"
	case isSource:
		return "SOURCE"
	case o.Type() == reflect.TypeFor[polyad.Side]():
		return "SIDES"
	case o.TakesTable && isKeyed(o):
		return "TABLES"
	case o.TakesTable:
		return "TABLE"
	case strings.HasPrefix(o.Placeholder(), "LABEL="):
		return "RATINGS"
	}
	return ""
}

func isKeyed(o *polyad.Option) bool { return strings.Contains(o.Placeholder(), "=") }

func annotation(o *polyad.Option) string {
	element := elementAnnotation(o)
	switch {
	case strings.HasPrefix(o.Placeholder(), "MODE="):
		return "ByMode | str | Sequence[str]"
	case isKeyed(o):
		return "Mapping[Scalar, Scalar] | Scalar | Sequence[Scalar]"
	case o.List() && o.Bare != "":
		return "bool | " + element + " | Sequence[" + element + "]"
	case o.List():
		return element + " | Sequence[" + element + "]"
	case element == "Scalar":
		return "Path | Scalar | Sequence[float]" // text of many forms, such as a list of frequencies
	}
	return element
}

func elementAnnotation(o *polyad.Option) string {
	known, isKnown := annotations[o.Type()]
	switch {
	case isKnown:
		return known
	case o.Choices != nil:
		return choices(o)
	case o.OnRequest:
		return "Path | bool"
	case o.Writes || o.Group == polyad.GroupArguments:
		return "Path"
	case o.TakesTable:
		return "Table"
	}
	return cmp.Or(textAnnotations[o.Placeholder()], "Scalar")
}

func choices(o *polyad.Option) string {
	words := make([]string, len(o.Choices))
	for k, choice := range o.Choices {
		words[k] = strconv.Quote(choice)
		if _, err := strconv.Atoi(choice); err == nil {
			words[k] += ", " + choice
		} else if choice == "yes" {
			words[k] += ", True, False"
		}
	}
	return "Literal[" + strings.Join(words, ", ") + "]"
}
