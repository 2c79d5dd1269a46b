package tensor

import (
	"fmt"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// An Axis says what a mode and its indices stand for. Every field is optional.
type Axis struct {
	Name string `json:"name,omitempty"`
	// Labels holds a key for each index, as the user typed it.
	Labels []string `json:"labels,omitempty"`
	// Titles holds what to show for each label, such as a film's name.
	Titles []string `json:"titles,omitempty"`
	// Coords places the indices on a continuous scale, such as wavelength.
	Coords []float64 `json:"coords,omitempty"`
	Unit   string    `json:"unit,omitempty"`
	// Bin is how times were turned into labels, such as "weekday" or "15m".
	Bin string `json:"bin,omitempty"`
	// Zone is the time zone in which numeric times were binned.
	Zone string `json:"zone,omitempty"`
	// Unfinished is the label of the last bin of times, if the data stops well before its end.
	Unfinished string `json:"unfinished,omitempty"`
}

// Check returns an error if the axis does not suit a mode of that size.
func (a Axis) Check(size int) error {
	for _, n := range []int{len(a.Labels), len(a.Titles), len(a.Coords)} {
		if n != 0 && n != size {
			return fmt.Errorf("the axis has %d entries, but the mode has %d", n, size)
		}
	}
	return nil
}

// Label returns the key of index i: its label, else its coordinate, else its
// number from 1.
func (a Axis) Label(i int) string {
	switch {
	case len(a.Labels) > 0:
		return a.Labels[i]
	case len(a.Coords) > 0:
		return strconv.FormatFloat(a.Coords[i], 'g', -1, 64)
	}
	return strconv.Itoa(i + 1)
}

// Title returns what to show for index i.
func (a Axis) Title(i int) string {
	if len(a.Titles) > 0 && a.Titles[i] != "" {
		return a.Titles[i]
	}
	return a.Label(i)
}

// Keyed reports whether the axis has labels or coordinates, by which [Align] can match it.
func (a Axis) Keyed() bool { return len(a.Labels)+len(a.Coords) > 0 }

// Select returns the axis of the given indices.
func (a Axis) Select(indices []int) Axis {
	a.Labels = numbers.Pick(a.Labels, indices)
	a.Titles = numbers.Pick(a.Titles, indices)
	a.Coords = numbers.Pick(a.Coords, indices)
	return a
}

// CheckAxis returns an error unless data of that shape has the mode, and the axis suits it.
func CheckAxis(axis Axis, mode int, shape []int) error {
	if err := CheckMode(mode, len(shape)); err != nil {
		return err
	}
	if err := axis.Check(shape[mode]); err != nil {
		return fmt.Errorf("mode %d: %w", mode+1, err)
	}
	return nil
}
