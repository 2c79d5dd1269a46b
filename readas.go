package polyad

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensorio"
)

// The options of a Reading describe the data. Any other file, such as a side matrix or a table of
// groups, has a Reading of its own, which the option read-as fills.

func declareReadAs(set *optionSet, specs *[]string) {
	set.add(specs, "read-as", "give a file other than the data an option of reading, as `FILE:OPTION=VALUE`, "+
		"such as groups.xlsx:sheet=2").repeatable()
}

// fileOptions lists the options that read-as takes.
var fileOptions = []string{
	"header", "row-labels", "separator", "sheet", "encoding", "decimal", "date-order", "zone", "missing", "ignore",
	"totals", "modes", "value", "across", "absent", "repeats", "var", "index-base",
}

// cellOptions lists those that find and understand a table's cells, and do not arrange them.
var cellOptions = []string{"separator", "sheet", "encoding", "decimal", "missing"}

// readAsData lists the options whose files are read by the data's own options.
var readAsData = []string{"data", "cells", "blank", "paths"}

var readAsForm = regexp.MustCompile(`^(.+?):([a-z_-]+)=(.+)$`)

// A fileReading is what the option read-as says of one file.
type fileReading struct {
	Reading
	// unused lists the options given that no reader of the file has taken yet.
	unused []string
}

// parseReadAs returns the readings that the option read-as gives, by file.
func parseReadAs(set *optionSet) (map[string]*fileReading, error) {
	if !set.given("read-as") {
		return nil, nil
	}
	readings := map[string]*fileReading{}
	for _, spec := range set.find("read-as").Texts() {
		parts := readAsForm.FindStringSubmatch(spec)
		if parts == nil {
			return nil, usagef("`read-as` %s: write FILE:OPTION=VALUE, as in groups.xlsx:sheet=2", spec)
		}
		file, _ := tensorio.SplitPath(parts[1]) // it may be written as FILE:COLUMN
		name := strings.ReplaceAll(parts[2], "_", "-")
		value := parts[3]
		if !slices.Contains(fileOptions, name) {
			return nil, usagef("`read-as` %s: the options are %s", spec, strings.Join(fileOptions, ", "))
		}
		if !set.namesOtherFile(file) {
			return nil, usagef("`read-as` is for the files beside the data, and none is given as %s", file)
		}
		if readings[file] == nil {
			readings[file] = new(fileReading)
		}
		if err := optionsOf(&readings[file].Reading).find(name).Set(value); err != nil {
			return nil, usagef("`read-as` %s: %w", spec, err)
		}
		readings[file].unused = append(readings[file].unused, name)
	}
	return readings, nil
}

// namesOtherFile reports whether the file is read for an option other than the data, which may
// name it as FILE, FILE:COLUMN or MODE=FILE.
func (set *optionSet) namesOtherFile(file string) bool {
	names := func(text string) bool { return namesFile(text, file) }
	return slices.ContainsFunc(set.all, func(o *Option) bool {
		isOther := !o.Writes && o.Name != "read-as" && !slices.Contains(readAsData, o.Name)
		return isOther && slices.ContainsFunc(o.Texts(), names)
	})
}

func namesFile(text, file string) bool { return strings.Contains("="+text+":", "="+file+":") }

// withoutIdleReadAs drops from a command line each read-as whose file no other flag names.
func withoutIdleReadAs(words []string) []string {
	const prefix = "--read-as="
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		spec, isReadAs := strings.CutPrefix(word, prefix)
		if !isReadAs {
			return false
		}
		file, _ := tensorio.SplitPath(readAsForm.FindStringSubmatch(spec)[1]) // it has been parsed before
		return !slices.ContainsFunc(words, func(other string) bool {
			return strings.HasPrefix(other, "--") && !strings.HasPrefix(other, prefix) && namesFile(other, file)
		})
	})
}

// readOther reads a file other than the data, by some options and those that the user gave for that
// file. If its error asks for an option, it says how to give one to this file.
func readOther[T any](s *session, file string, o tensorio.Options, read func(tensorio.Options) (T, error)) (T, error) {
	return readOtherTaking(s, fileOptions, file, o, read)
}

// readOtherTaking is readOther for a reader that takes only some options, and passes over the rest.
func readOtherTaking[T any](
	s *session, taken []string, file string, o tensorio.Options, read func(tensorio.Options) (T, error),
) (T, error) {
	if own := s.readings[file]; own != nil {
		o = own.over(o)
		own.unused = slices.DeleteFunc(own.unused, func(name string) bool { return slices.Contains(taken, name) })
	}
	result, err := read(o)
	if err == nil {
		return result, nil
	}
	message := spell.Options(err.Error(), func(name, value string) string {
		switch {
		case slices.Contains(fileOptions, name) && value == "":
			return fmt.Sprintf("`read-as=%s:%s=…`", file, name)
		case slices.Contains(fileOptions, name):
			return fmt.Sprintf("`read-as=%s:%s=%s`", file, name, value)
		case value == "":
			return "`" + name + "`"
		}
		return "`" + name + "=" + value + "`"
	})
	return result, &rewordedError{message, err}
}

// warnOfUnusedReadings tells of what read-as gave in vain. A file may be read twice, as for a side
// matrix and for groups, so one reader cannot refuse an option that it does not take.
func (s *session) warnOfUnusedReadings() {
	for _, file := range slices.Sorted(maps.Keys(s.readings)) {
		for _, name := range s.readings[file].unused {
			s.warnf("`read-as` had no effect on %s, which does not take the option %s here", file, name)
		}
	}
}
