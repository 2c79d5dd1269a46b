package polyad

import (
	"cmp"
	"math"

	"github.com/polyad-go/polyad/cp"
)

// Control steers any iterative fit.
type Control struct {
	Seed    *uint64
	Tol     *float64
	MaxIter *int
	Threads int
}

// declareWith gives the defaults of the fit that is steered.
func (c *Control) declareWith(set *optionSet, tol float64, maxIter int) {
	set.group = GroupFitting
	declareSeed(set, &c.Seed)
	set.add(&c.Tol, "tol", "stop when sweeps gain less than this `SHARE`; 0 runs all of `max-iter`").
		byDefault(tol).atLeast(0)
	set.add(&c.MaxIter, "max-iter", "run at most `N` sweeps").byDefault(maxIter).atLeast(1)
	declareThreads(set, &c.Threads)
}

// applyControl changes the library's options, where the request gives them.
func (c *Control) applyControl(seed *uint64, tol *float64, maxIter, threads *int) {
	overrideZero(seed, c.Seed, zeroSeed)
	overrideZero(tol, c.Tol, cp.NoTol)
	override(maxIter, c.MaxIter)
	*threads = cmp.Or(c.Threads, *threads)
}

// zeroSeed keeps the seed 0 apart from 1, which the library takes it for.
const zeroSeed = math.MaxUint64

func declareSeed(set *optionSet, seed **uint64) {
	set.add(seed, "seed", "the `NUMBER` that keys every random choice").byDefault(1)
}

func declareThreads(set *optionSet, threads *int) {
	set.add(threads, "threads", "use `N` threads (default one for each CPU)").atLeast(0)
}
