package report

import (
	"cmp"
	"fmt"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensor"
)

// An Axis describes one side of a panel. Every field is optional.
type Axis struct {
	Title string
	// Labels names the positions 1, 2, 3, …. As many are shown as fit.
	Labels []string
	// Log asks for a logarithmic scale, and leaves out what is not positive.
	Log bool
	// Zero has the range include 0.
	Zero bool
	// Min and Max, if Min < Max, fix the range. Values beyond are drawn at its edge.
	Min, Max float64
}

// AxisOf returns the axis of a mode, counting from 0, titled with its name and
// unit. It has labels unless the mode has coordinates.
func AxisOf(axis tensor.Axis, mode int) Axis {
	a := Axis{Title: modeName(axis, mode)}
	if axis.Unit != "" {
		a.Title += " (" + axis.Unit + ")"
	}
	if len(axis.Coords) > 0 {
		return a
	}
	for i := range max(len(axis.Labels), len(axis.Titles)) {
		a.Labels = append(a.Labels, axis.Title(i))
	}
	return a
}

func modeName(axis tensor.Axis, mode int) string {
	return cmp.Or(spell.Short(axis.Name, 60), fmt.Sprintf("mode %d", mode+1))
}
