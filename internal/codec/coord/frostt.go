package coord

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// frostt reads a file whose first line of data, which fixes the order, has
// the given words.
func (r *reader) frostt(first []string) (*File, error) {
	if len(first) == 1 || len(first) == 2 {
		if order, err := parseWhole(first[0], tensor.MaxOrder); err == nil && order >= 2 {
			return r.headedFROSTT(order)
		}
	}
	order := len(first) - 1
	if len(first) == 0 {
		notes, err := parseNotes(r.comments)
		order = len(notes.shape)
		if err != nil || order == 0 {
			return nil, errors.New("the file has no entries")
		}
	}
	if order < 2 || order > tensor.MaxOrder {
		return nil, atLine(r.number+1, fmt.Errorf(
			"an entry is 2 to %d indices and a value, separated by spaces or tabs; name a table .csv and give `modes`",
			tensor.MaxOrder,
		))
	}
	e, err := r.entries(layout{order, true})
	if err != nil {
		return nil, err
	}
	return r.listed(FROSTT, e, "", nil)
}

// headedFROSTT reads entries below a line with the order, and perhaps their
// number, and a line with the sizes.
func (r *reader) headedFROSTT(order int) (*File, error) {
	words, err := r.next("the order")
	if err != nil {
		return nil, err
	}
	count, err := parseWhole(words[len(words)-1], 1<<53)
	if err != nil {
		return nil, r.errorf("the number of entries %w", err)
	}
	if sizes, err := r.peek(); err == nil && len(sizes) != order {
		return nil, r.errorf("this is no entry, and the next line does not give %d sizes", order)
	}
	shape, err := r.shape(order)
	if err != nil {
		return nil, err
	}
	e, err := r.entries(layout{order, true})
	if err == nil && len(words) == 2 {
		err = e.expect(float64(count))
	}
	if err != nil {
		return nil, err
	}
	return r.listed(FROSTT, e, "", shape)
}

// WriteFROSTT writes the listed cells of x, which for a dense tensor are all.
// A comment gives whatever a reader could not tell from them.
func WriteFROSTT(to io.Writer, x tensor.Tensor, base model.IndexBase) error {
	reach, hasFirst := x.Shape(), true
	if listed, ok := x.(interface{ Cells() tensor.Cells }); ok {
		reach, hasFirst = make([]int, len(reach)), false
		for mode, index := range listed.Cells().Index {
			if len(index) > 0 {
				reach[mode], hasFirst = int(slices.Max(index))+1, hasFirst || slices.Contains(index, 0)
			}
		}
	}
	n, first := notes{observed: isObserved(x)}, 1
	if !slices.Equal(reach, x.Shape()) {
		n.shape = x.Shape()
	}
	if base == model.FromZero {
		first = 0
		if !hasFirst {
			n.base = base
		}
	}
	w := &writer{to: to}
	_, _ = io.WriteString(w, n.comment("#"))
	w.entries(x, first)
	return w.err
}
