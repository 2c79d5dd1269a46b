package capi

import (
	"fmt"
	"time"

	"github.com/polyad-go/polyad/tensorio"
)

// A wireColumn has either Text or Numbers. [tensorio.TableColumn] describes the rest.
type wireColumn struct {
	Name    string   `json:"name"`
	Text    []string `json:"text,omitempty"`
	Numbers *array   `json:"numbers,omitempty"`
	// Unit, in nanoseconds, and Zone describe the types datetime64 and timedelta64.
	Unit    time.Duration `json:"unit,omitempty"`
	Zone    string        `json:"zone,omitempty"`
	Codes   *array        `json:"codes,omitempty"`
	Ordered bool          `json:"ordered,omitempty"`
	Index   bool          `json:"index,omitempty"`
}

func (parts lentParts) table(columns []wireColumn) (*tensorio.Table, error) {
	t := new(tensorio.Table)
	for _, c := range columns {
		values, err := parts.columnValues(c)
		if err != nil {
			return nil, err
		}
		column := tensorio.TableColumn{Name: c.Name, Values: values, Ordered: c.Ordered, Index: c.Index}
		if c.Codes != nil {
			column.Codes = view[int32](parts, *c.Codes)
		}
		t.Columns = append(t.Columns, column)
	}
	return t, nil
}

func (parts lentParts) columnValues(c wireColumn) (any, error) {
	if c.Numbers == nil {
		return c.Text, nil
	}
	switch a := *c.Numbers; a.Type {
	case "float64":
		return view[float64](parts, a), nil
	case "float32":
		return view[float32](parts, a), nil
	case "int64":
		return view[int64](parts, a), nil
	case "uint64":
		return view[uint64](parts, a), nil
	case "bool":
		flags := make([]bool, len(parts[a.Part]))
		for row, b := range parts[a.Part] {
			flags[row] = b != 0
		}
		return flags, nil
	case "datetime64":
		return tensorio.Timestamps{Ticks: view[int64](parts, a), Unit: c.Unit, Zone: c.Zone}, nil
	case "timedelta64":
		return tensorio.Durations{Ticks: view[int64](parts, a), Unit: c.Unit}, nil
	}
	return nil, fmt.Errorf("column %q has values of type %s", c.Name, c.Numbers.Type)
}
