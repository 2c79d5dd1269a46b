package tensorio

import (
	"fmt"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// ReadSide reads a matrix whose rows stand for the indices of one mode of x, and
// whose columns stand for those of a second mode, if one is given. Whether a
// table's first column and row hold labels is settled by those of the modes.
func ReadSide(path string, x tensor.Tensor, modes ...int) (_ *Input, err error) {
	defer pool.Recover(&err)
	if len(modes) != 1 && len(modes) != 2 {
		return nil, fmt.Errorf("a matrix goes with one mode or two, not %d", len(modes))
	}
	for _, mode := range modes {
		if err := tensor.CheckMode(mode, len(x.Shape())); err != nil {
			return nil, err
		}
	}
	labelled := Options{RowLabels: Yes, Header: either(len(modes) == 2, Yes, "")}
	if in, err := loadMatrix(path, labelled); err == nil && namesIndices(in.Tensor.Axes()[0].Labels, x, modes[0]) {
		return in, nil
	}
	in, err := loadMatrix(path, Options{})
	if err == nil {
		return in, nil
	}
	// Numbers that could be labels are not, if the mode has none such and the rows fit.
	if bare, e := loadMatrix(path, Options{RowLabels: No, Header: No}); e == nil &&
		bare.Tensor.Shape()[0] == x.Shape()[modes[0]] {
		return bare, nil
	}
	return nil, err
}

func loadMatrix(path string, o Options) (*Input, error) {
	in, err := Load(path, o)
	if err == nil && (in.Tensor == nil || len(in.Tensor.Shape()) != 2) {
		return nil, fmt.Errorf("%s: it holds a %s, not a matrix", path, in.Description)
	}
	return in, err
}

// namesIndices reports whether labels are distinct and at least half are the
// mode's. If the mode has no labels, they must be its numbers, in order.
func namesIndices(labels []string, x tensor.Tensor, mode int) bool {
	axis, size := x.Axes()[mode], x.Shape()[mode]
	find, found := axis.Indexer(size), 0
	for i, label := range labels {
		switch place := find(label); {
		case len(axis.Labels) == 0 && place != i:
			return false
		case place != tensor.Unseen:
			found++
		}
	}
	return found > 0 && 2*found >= min(size, len(labels)) && table.AllDistinct(labels)
}
