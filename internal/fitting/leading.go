package fitting

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// Leading returns up to k leading singular vectors of a mode, for the rows that c
// keeps, with zeros for the missing cells. It is collective.
func (d *Data) Leading(p *pool.Pool, c Compaction, mode, k int, effort spectral.Effort) (vectors linalg.Matrix) {
	if x, listed := d.Tensor.(Listed); listed {
		entries := c.Entries(Entries(x))
		entries.Values = d.Filled()
		var err error
		vectors, _, err = spectral.SparseLeadingShared(p, entries, d.Split, mode, k, effort)
		if err != nil { // a process has more entries than reading would have dealt it
			panic(err)
		}
	} else {
		vectors, _ = d.unfold(p, mode).Leading(k, effort)
	}
	if !d.Split.Cuts(mode) || vectors.Cols == 0 {
		return vectors
	}
	g, rows := d.Split.Group, len(c.Kept(mode))
	first := int(floats.Sum(g.Each(float64(rows))[:g.Rank()]))
	return vectors.RowRange(first, first+rows)
}

// unfold returns a mode's unfolding of dense data, scaled to a norm of about 1, with zeros
// for the missing cells. It is collective.
func (d *Data) unfold(p *pool.Pool, mode int) spectral.Unfolding {
	a := d.Array()
	// Filling holes leaves a process's slices row-major, and then the others must follow.
	rowMajor := slices.IsSorted(a.Modes)
	if d.Split.OverRows(mode).Any(rowMajor) && !rowMajor {
		a = a.RowMajor()
	}
	return spectral.UnfoldShared(p, a, 1/d.Norm, d.Split, mode)
}
