package cpsolve

import (
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/engine/rowsolve"
)

// gathering lets a constraint tie together rows that several processes hold: each
// gathers all the problems, solves them, and keeps its own rows.
type gathering struct {
	rowsolve.WholeSolver
	split *group.Split
}

func (s gathering) Solve(p *pool.Pool, own rowsolve.Block) {
	all, mode := own, s.split.Mode
	all.A = linalg.Whole(s.split, mode, own.A, 1)
	all.B = linalg.Whole(s.split, mode, own.B, 1)
	if !own.Shared() {
		all.G = linalg.Whole(s.split, mode, own.G, own.A.Cols)
	}
	s.WholeSolver.Solve(p, all)
	own.A.CopyFrom(linalg.Part(s.split, mode, all.A, own.A.Rows))
}
