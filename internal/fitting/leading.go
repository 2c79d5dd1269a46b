package fitting

import (
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/spectral"
)

// Leading returns up to k leading singular vectors of a mode, for the rows that c
// keeps, with zeros for the missing cells.
func (d *Data) Leading(p *pool.Pool, c Compaction, mode, k int, effort spectral.Effort) (vectors linalg.Matrix) {
	if x, listed := d.Tensor.(Listed); listed {
		entries := c.Entries(Entries(x))
		entries.Values = d.Filled()
		vectors, _ = spectral.SparseLeading(p, entries, mode, k, effort)
	} else {
		vectors, _ = spectral.Unfold(p, d.Array(), 1/d.Norm, mode).Leading(k, effort)
	}
	return vectors
}
