package layout

import (
	"hash/maphash"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

var fingerprintSeed = maphash.MakeSeed()

// fingerprint tells whether a factor has changed, without a copy of it: two that
// differ share a fingerprint once in 2⁶⁴ times.
func fingerprint[T kernel.Float](p *pool.Pool, factor linalg.Mat[T]) uint64 {
	const cost = 0.3
	hashes := make([]uint64, p.Parts(len(factor.Data), cost))
	p.Split(len(factor.Data), cost, func(part, lo, hi int) {
		hashes[part] = maphash.Bytes(fingerprintSeed, memory.Bytes(factor.Data[lo:hi]))
	})
	return maphash.Bytes(fingerprintSeed, memory.Bytes(hashes))
}
