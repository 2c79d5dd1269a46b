package polyad

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A Group is a heading under which options are listed.
type Group string

// The groups, in the order in which help shows them.
const (
	// GroupArguments holds what a command line gives without a flag, in order.
	GroupArguments   Group = "Arguments"
	GroupGeneral     Group = "General"
	GroupPreparation Group = "Preparation"
	GroupFitting     Group = "Fitting"
	GroupInput       Group = "Input"
	GroupOutput      Group = "Output"
)

// An Option describes one field of a request, and reads and writes it as text. The
// command's flags and Python's keywords are made from these.
type Option struct {
	Name  string
	Group Group
	// Help names other options in backquotes, and so too, in capitals, its own value.
	Help string
	// Choices lists the words that the option takes, if it takes no others.
	Choices []string
	// Bare is the value of an option that is given without one, if it may be.
	Bare string
	// Required says that a request must give the option.
	Required bool
	// Repeats says that a list takes its elements one at a time, since they may hold commas.
	Repeats bool
	// Writes says that the option names a file or folder to write.
	Writes bool
	// OnRequest says that an output is made only if the option is given, which may be as [InMemory].
	OnRequest bool
	// SavesModel says that the file to write may be that of the result's model.
	SavesModel bool
	// TakesTable says that the option names a table as text, so that one of [Host.Tables] can serve.
	TakesTable bool

	field reflect.Value
	// usual is the default's text, if it has one value.
	usual string
	// limit says what a number must be, if it is out of range.
	limit func(number float64) (broken string)
	// withheld marks a field of a shared struct that this command does not take.
	withheld bool
}

// Options returns the options of a request. Setting one changes the request.
func Options(request Request) []*Option {
	return slices.DeleteFunc(optionsOf(request).all, func(o *Option) bool { return o.withheld })
}

// Keyword returns the name with underscores, as in JSON and Python.
func (o *Option) Keyword() string { return strings.ReplaceAll(o.Name, "-", "_") }

var placeholder = regexp.MustCompile("`([A-Z][^`]*)`")

// Placeholder returns what Help calls the option's value, such as MODE=FILE, or "".
func (o *Option) Placeholder() string { return strings.Trim(placeholder.FindString(o.Help), "`") }

// TakesZero reports whether zero or false differs from giving no value.
func (o *Option) TakesZero() bool { return o.field.Kind() == reflect.Pointer }

// Given reports whether the request gives the option.
func (o *Option) Given() bool { return !o.field.IsZero() }

// List reports whether the option holds several values.
func (o *Option) List() bool {
	return o.field.Kind() == reflect.Slice && !o.field.Type().Implements(reflect.TypeFor[fmt.Stringer]())
}

// Type returns the Go type of the option's value, or of a list's elements.
func (o *Option) Type() reflect.Type {
	if o.List() || o.field.Kind() == reflect.Pointer {
		return o.field.Type().Elem()
	}
	return o.field.Type()
}

// Set gives the option the value that a person typed. A list is added to: by one
// element if it Repeats, and otherwise by those between commas, quoted as in CSV.
func (o *Option) Set(text string) error {
	if o.Choices != nil {
		text = strings.ToLower(text)
		if !slices.Contains(o.Choices, text) {
			return o.notAChoice()
		}
	}
	switch {
	case !o.List():
		return parseValue(o.field, text)
	case o.Repeats:
		return o.appendAll([]string{text})
	}
	words, err := splitList(text)
	if err != nil {
		return err
	}
	return o.appendAll(words)
}

func (o *Option) appendAll(words []string) error {
	list := reflect.AppendSlice(reflect.MakeSlice(o.field.Type(), 0, 0), o.field)
	for _, word := range words {
		element := reflect.New(o.Type()).Elem()
		if err := parseValue(element, word); err != nil {
			return err
		}
		list = reflect.Append(list, element)
	}
	o.field.Set(list)
	return nil
}

// Texts returns what to pass to Set, once for each, to give the option its value.
func (o *Option) Texts() []string {
	if !o.Given() {
		return nil
	}
	if !o.List() {
		return []string{formatValue(o.field)}
	}
	var words []string
	for _, element := range o.field.Seq2() {
		words = append(words, formatValue(element))
	}
	if o.Repeats {
		return words
	}
	return []string{joinList(words)}
}

// check refuses a value that is wrong whatever the other options are.
func (o *Option) check(command string) error {
	switch {
	case !o.Given() && o.Required:
		return usagef("`%s` is required", o.Name)
	case !o.Given():
		return nil
	case o.withheld:
		return usagef("`%s` does not apply to %s", o.Name, command)
	case o.Choices != nil && !slices.Contains(o.Choices, o.field.String()):
		return usagef("`%s`: %w", o.Name, o.notAChoice())
	case o.limit == nil:
		return nil
	}
	number := reflect.Indirect(o.field).Convert(reflect.TypeFor[float64]()).Float()
	if broken := o.limit(number); broken != "" {
		return usagef("`%s` must be %s", o.Name, broken)
	}
	return nil
}

func (o *Option) notAChoice() error {
	return fmt.Errorf("the choices are %s", strings.Join(o.Choices, ", "))
}
