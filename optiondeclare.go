package polyad

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// add declares a field, given by its address, as an option.
func (set *optionSet) add(field any, name, help string) *Option {
	o := &Option{Name: name, Group: set.group, Help: help, field: reflect.ValueOf(field).Elem()}
	if o.Type().Kind() == reflect.Bool {
		o.Bare = "true"
	}
	set.all = append(set.all, o)
	return o
}

// argument declares an option that a command line gives by its place.
func (set *optionSet) argument(field any, name, help string) *Option {
	o := set.add(field, name, help)
	o.Group = GroupArguments
	o.Repeats = o.List()
	return o
}

// output declares an option that names a file or folder to write.
func (set *optionSet) output(field *string, name, help string) *Option {
	o := set.add(field, name, help)
	o.Group = GroupOutput
	o.Writes = true
	return o
}

// table declares an option whose text names a table, or one of its columns.
func (set *optionSet) table(field any, name, help string) *Option {
	o := set.add(field, name, help)
	o.TakesTable = true
	return o
}

// withhold keeps options of the shared structs from a command.
func (set *optionSet) withhold(names ...string) {
	for _, name := range names {
		set.find(name).withheld = true
	}
}

// forget removes the option of a shared struct's field, for a command that has its own of that name.
func (set *optionSet) forget(field any) {
	set.all = slices.DeleteFunc(set.all, func(o *Option) bool { return o.field.Addr().Interface() == field })
}

// borrow declares a shared struct, of which a command takes only some options.
func (set *optionSet) borrow(declare func(*optionSet), taken ...string) {
	first := len(set.all)
	declare(set)
	for _, o := range set.all[first:] {
		o.withheld = !slices.Contains(taken, o.Name)
	}
}

// reword gives a shared option the help that suits one command, default and all.
func (set *optionSet) reword(name, help string) *Option {
	o := set.find(name)
	o.Help = help
	o.usual = ""
	return o
}

func (o *Option) required() *Option {
	o.Required = true
	return o
}

func (o *Option) repeatable() *Option {
	o.Repeats = true
	o.Help += "; repeatable"
	return o
}

// byDefault states the value that the library takes if the option is not given.
func (o *Option) byDefault(value any) *Option {
	o.usual = formatValue(reflect.ValueOf(value))
	o.Help += " (default " + o.usual + ")"
	return o
}

func (o *Option) atLeast(least float64) *Option {
	o.limit = func(number float64) string {
		if number >= least {
			return ""
		}
		return fmt.Sprint("at least ", least)
	}
	return o
}

func (o *Option) positive() *Option {
	o.limit = func(number float64) string {
		if number > 0 {
			return ""
		}
		return "above 0"
	}
	return o
}

// addChoice declares an option that takes one of a few words.
func addChoice[T ~string](set *optionSet, field *T, name, help string, words ...T) *Option {
	o := set.add(field, name, help)
	for _, word := range words {
		o.Choices = append(o.Choices, string(word))
	}
	what, _, _ := strings.Cut(help, " (default")
	o.Help = what + ": " + strings.Join(o.Choices, ", ") + help[len(what):]
	return o
}
