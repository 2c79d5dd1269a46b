package polyad

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/tensor"
)

// A Mode picks one of a tensor's modes as a person does: by its name, or by its
// number from 1. A negative number counts from the last.
type Mode string

// Words that stand alone for a list of modes.
const (
	AllModes Mode = "all"
	NoModes  Mode = "none"
)

// ModeAt returns the mode at an index, which counts from 0. The last is also -1.
func ModeAt(index int) Mode {
	if index < 0 {
		return Mode(strconv.Itoa(index))
	}
	return Mode(strconv.Itoa(index + 1))
}

// asList returns a list of the mode alone, or nil if none is given.
func (m Mode) asList() []Mode {
	if m == "" {
		return nil
	}
	return []Mode{m}
}

// find returns the index of the mode that an option gives.
func (m Mode) find(option string, axes []tensor.Axis) (int, error) {
	mode, err := tensor.Find(axes, string(m))
	if err != nil {
		return 0, usagef("`%s`: %w", option, err)
	}
	return mode, nil
}

// findModes is Mode.find for a list.
func findModes(option string, names []Mode, axes []tensor.Axis) ([]int, error) {
	var modes []int
	for _, name := range names {
		mode, err := name.find(option, axes)
		if err != nil {
			return nil, err
		}
		if slices.Contains(modes, mode) {
			return nil, usagef("`%s` lists mode %d twice", option, mode+1)
		}
		modes = append(modes, mode)
	}
	return modes, nil
}

// overrideModes sets a library's list of modes, if the request gives one.
func overrideModes(modes *[]int, option string, names []Mode, axes []tensor.Axis) (err error) {
	switch {
	case names == nil:
	case slices.Equal(names, []Mode{NoModes}):
		*modes = nil
	default:
		*modes, err = findModes(option, names, axes)
	}
	return err
}

func modeName(axes []tensor.Axis, mode int) string {
	return cmp.Or(shorten(axes[mode].Name), "mode "+strconv.Itoa(mode+1))
}
