package polyad

import (
	"path/filepath"
	"slices"

	"github.com/polyad-go/polyad/tensorio"
)

// An optionSet is a request's options, as its method declare lists them.
type optionSet struct {
	all []*Option
	// group is that of the options that are added next.
	group Group
}

func optionsOf(request interface{ declare(*optionSet) }) *optionSet {
	set := &optionSet{group: GroupGeneral}
	request.declare(set)
	return set
}

// find returns nil if there is no such option.
func (set *optionSet) find(name string) *Option {
	for _, o := range set.all {
		if o.Name == name {
			return o
		}
	}
	return nil
}

// check refuses values that are out of range, and two outputs with one path.
func (set *optionSet) check(command string) error {
	writers := map[string]string{} // options by path
	for _, o := range set.all {
		if err := o.check(command); err != nil {
			return err
		}
		if !o.Writes || !isPath(o.field.String()) {
			continue
		}
		path, _ := filepath.Abs(o.field.String()) // with no working folder, writing fails too
		if other, taken := writers[path]; taken {
			return usagef("%s is given for two outputs, `%s` and `%s`", o.field.String(), other, o.Name)
		}
		writers[path] = o.Name
	}
	return nil
}

// given reports whether the request has an option of that name, and gives it.
func (set *optionSet) given(name string) bool {
	o := set.find(name)
	return o != nil && o.Given()
}

// givenIn returns the names of a group's options that are given, less some.
func (set *optionSet) givenIn(group Group, less ...string) (names []string) {
	for _, o := range set.all {
		if o.Group == group && o.Given() && !slices.Contains(less, o.Name) {
			names = append(names, o.Name)
		}
	}
	return names
}

// refuse returns an error if one of the options is given.
func (set *optionSet) refuse(whatTheyAreFor string, names ...string) error {
	if k := slices.IndexFunc(names, set.given); k >= 0 {
		return usagef("`%s` is for %s", names[k], whatTheyAreFor)
	}
	return nil
}

// refuseInput returns an error if an option that describes the data's file is given.
func (set *optionSet) refuseInput(whatTheyAreFor string, allowed ...string) error {
	return set.refuse(whatTheyAreFor, set.givenIn(GroupInput, append(allowed, "read-as")...)...)
}

// sources returns the places in the request that hold a source.
func (set *optionSet) sources() (sources []*Source) {
	for _, o := range set.all {
		switch field := o.field.Addr().Interface().(type) {
		case *Source:
			sources = append(sources, field)
		case *Start:
			sources = append(sources, &field.Model)
		case *[]Source:
			for k := range *field {
				sources = append(sources, &(*field)[k])
			}
		case *[]Side:
			for k := range *field {
				sources = append(sources, &(*field)[k].Matrix)
			}
		}
	}
	return sources
}

// inputFiles returns the files that the request's sources name.
func (set *optionSet) inputFiles() (files []string) {
	for _, source := range set.sources() {
		if source.Path != "" && !source.isExample() { // a value in memory may have been read from its path
			file, _ := tensorio.SplitPath(source.Path)
			files = append(files, file)
		}
		if source.Array != nil {
			files = append(files, source.Array.Path)
		}
	}
	return files
}

// threads returns the request's limit on threads, or 0.
func (set *optionSet) threads() int {
	if !set.given("threads") {
		return 0
	}
	return int(set.find("threads").field.Int())
}
