package eeg

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// modesByName holds what people and their programs call the modes.
var modesByName = map[string]int{
	"channel": channelMode, "chan": channelMode, "ch": channelMode, "ch_name": channelMode,
	"electrode": channelMode, "sensor": channelMode,
	"time": timeMode, "time_ms": timeMode, "time_s": timeMode, "latency": timeMode,
	"trial": trialMode, "epoch": trialMode,
	"subject": subjectMode, "participant": subjectMode,
}

func modeNamed(name string) (mode int, known bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	mode, known = modesByName[name]
	if !known {
		mode, known = modesByName[strings.TrimSuffix(name, "s")]
	}
	return mode, known
}

// Arrange puts an array's modes in the order that [FromTensor] takes. The order
// names each as it stands: "channel", "time", "trial" or "subject". MNE's epochs
// are trial, channel, time.
func Arrange(x *tensor.Dense, order []string) (*tensor.Dense, error) {
	var modes []int
	for _, name := range order {
		mode, known := modeNamed(name)
		if !known || slices.Contains(modes, mode) {
			return nil, fmt.Errorf("`array-order` names channel, time, trial and subject once at most, not %q", name)
		}
		modes = append(modes, mode)
	}
	if len(modes) != len(x.Shape()) || !slices.Contains(modes, channelMode) || !slices.Contains(modes, timeMode) {
		return nil, fmt.Errorf("`array-order` must name each mode of the %s array, with channel and time among them",
			tensor.FormatShape(x.Shape()))
	}
	from := numbers.Below(len(modes))
	slices.SortFunc(from, func(a, b int) int { return modes[a] - modes[b] })
	arranged, err := tensor.Permute(x, from...)
	if err != nil {
		return nil, err
	}
	for to, axis := range arranged.Axes() {
		mode := modes[from[to]]
		if named, known := modeNamed(axis.Name); axis.Name == "" || known && named != mode {
			axis.Name = modeNames[mode]
		}
		if err := arranged.SetAxis(to, axis); err != nil {
			return nil, err
		}
	}
	return arranged, nil
}

// LooksRearranged reports whether an array that does not name its time axis would have
// trials of under half a second, and more trials than samples in each.
func LooksRearranged(x *tensor.Dense, rate float64) bool {
	shape := x.Shape()
	named := slices.ContainsFunc(x.Axes(), func(axis tensor.Axis) bool {
		mode, known := modeNamed(axis.Name)
		return known && mode == timeMode
	})
	return !named && len(shape) > trialMode && shape[timeMode] < shape[trialMode] && float64(shape[timeMode]) < rate/2
}

// arrangeByNames follows the names of the axes, if any says that the order is
// not the usual one. They must then leave only one order open.
func arrangeByNames(x *tensor.Dense) (*tensor.Dense, error) {
	order := make([]string, len(x.Shape()))
	usual := true
	for place, axis := range x.Axes() {
		if mode, known := modeNamed(axis.Name); known {
			order[place] = modeNames[mode]
			usual = usual && min(mode, trialMode) == min(place, trialMode)
		}
	}
	if usual {
		return x, nil
	}
	if unknown := slices.Index(order, ""); unknown >= 0 {
		left := slices.IndexFunc(modeNames, func(name string) bool { return !slices.Contains(order, name) })
		order[unknown] = modeNames[left]
	}
	if slices.Contains(order, "") {
		return nil, errors.New("the names of its axes do not say which is which: " +
			"pass `array-order=trial,channel,time` or the like")
	}
	return Arrange(x, order)
}
