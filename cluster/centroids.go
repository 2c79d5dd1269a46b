package cluster

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// centroids is the space of Ward's linkage, in which groups of sizes p and q
// lie √(2pq/(p+q)) times as far apart as their means.
//
// A search screens all groups by ‖a‖² + ‖b‖² − 2a·b, which vectorises but loses
// digits, and measures exactly only those that might be the nearest.
type centroids struct {
	means   linalg.Matrix
	sizes   []float64
	threads *pool.Pool
	// groups lists those that remain, and slots gives each one's place in that list.
	groups, slots []int
	// Each block has a column for each of blockSlots slots: the mean, and below it
	// the lowSquare of the mean.
	blocks []linalg.Matrix
}

const blockSlots = 64

func newCentroids(points linalg.Matrix, threads *pool.Pool) *centroids {
	n := points.Rows
	c := &centroids{
		means:   points,
		sizes:   slices.Repeat([]float64{1}, n),
		threads: threads,
		groups:  numbers.Below(n),
		slots:   numbers.Below(n),
	}
	for group := range n {
		if group%blockSlots == 0 {
			c.blocks = append(c.blocks, linalg.New(points.Cols+1, blockSlots))
		}
		c.store(group)
	}
	return c
}

// store copies a group's mean into its slot.
func (c *centroids) store(group int) {
	mean := c.means.Row(group)
	block := c.blocks[c.slots[group]/blockSlots]
	column := c.slots[group] % blockSlots
	for r, v := range mean {
		block.Row(r)[column] = v
	}
	block.Row(len(mean))[column] = lowSquare(mean)
}

// lowSquare returns ‖x‖², less more than all that the screen can lose to rounding.
func lowSquare(x []float64) float64 {
	return floats.Dot(x, x)*(1-0x1p-48*float64(len(x)+4)) - 1e-300
}

// A neighbour is a group with its squared distance.
type neighbour struct {
	group   int
	squared float64
}

func (n neighbour) compare(o neighbour) int {
	return cmp.Or(cmp.Compare(n.squared, o.squared), n.group-o.group)
}

func (c *centroids) nearest(a int, _ []int) (int, float64) {
	blocks := (len(c.groups) + blockSlots - 1) / blockSlots
	cost := blockSlots * (1 + float64(c.means.Cols)/8)
	found := make([]neighbour, c.threads.Parts(blocks, cost))
	c.threads.Split(blocks, cost, func(part, lo, hi int) { found[part] = c.search(a, lo, hi) })
	best := slices.MinFunc(found, neighbour.compare)
	return best.group, math.Sqrt(best.squared)
}

// search returns the nearest group to a in some of the blocks.
func (c *centroids) search(a, lo, hi int) neighbour {
	mean, p := c.means.Row(a), c.sizes[a]
	query := append(floats.ScaleTo(make([]float64, len(mean), len(mean)+1), -2, mean), 1)
	best := neighbour{-1, math.Inf(1)}
	bound := math.Inf(1)
	own := lowSquare(mean)
	screen := make([]float64, blockSlots)
	run := []kernel.Run{{Count: uint32(len(query))}}
	for block := lo; block < hi; block++ {
		clear(screen)
		kernel.Active.Combine(screen, c.blocks[block].Data, query, run, blockSlots)
		groups := c.groups[block*blockSlots:]
		for k, low := range screen[:min(blockSlots, len(groups))] {
			if low > bound || groups[k] == a {
				continue
			}
			q := c.sizes[groups[k]]
			ward := 2 * p * q / (p + q)
			if (low+own)*ward > best.squared {
				continue
			}
			if n := (neighbour{groups[k], squaredDistance(mean, c.means.Row(groups[k])) * ward}); n.compare(best) < 0 {
				best, bound = n, n.squared*(p+1)/(2*p)-own // ward is least for q = 1
			}
		}
	}
	return best
}

func (c *centroids) merge(a, b int, _ []int) {
	c.sizes[b] += c.sizes[a]
	share, mean := c.sizes[a]/c.sizes[b], c.means.Row(b)
	for r, v := range c.means.Row(a) {
		mean[r] += share * (v - mean[r])
	}
	last := c.groups[len(c.groups)-1] // takes a's slot
	c.groups[c.slots[a]], c.slots[last] = last, c.slots[a]
	c.groups = c.groups[:len(c.groups)-1]
	c.store(last)
	c.store(b)
}

func squaredDistance(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for r, v := range x {
		sum += (v - y[r]) * (v - y[r])
	}
	return sum
}
