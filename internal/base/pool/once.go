package pool

// minOnceCost is the least work worth starting threads for, in nanoseconds,
// roughly.
const minOnceCost = 100_000

// For is [Pool.Split] for a single loop, whose caller has no pool to keep. It takes
// up to [Allowed] threads, so how it cuts the range must not affect the result.
func For(n int, cost float64, body func(lo, hi int)) {
	threads := min(Allowed(), int(float64(n)*cost/minOnceCost))
	if threads <= 1 {
		body(0, n)
		return
	}
	p := New(threads)
	defer p.Close()
	p.Split(n, cost, func(_, lo, hi int) { body(lo, hi) })
}
