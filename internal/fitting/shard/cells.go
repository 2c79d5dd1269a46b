package shard

import (
	"runtime/debug"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/tensor"
)

// Deal sends every cell to the process that holds its slice, and returns those that
// arrive, in the order of the processes that read them. It takes over the cells.
func (p *Plan) Deal(cells tensor.Cells, shape []int) (tensor.Cells, error) {
	if err := memory.Check("counting the entries of each slice", 12*float64(shape[longest(shape)])); err != nil {
		return cells, err
	}
	err := p.settle(shape, func(mode int) []float64 {
		counts := make([]float64, shape[mode])
		for _, i := range cells.Index[mode] {
			counts[i]++
		}
		return p.Group.Sum(counts)
	})
	if err != nil {
		return cells, err
	}
	places, counts := p.order(cells.Index[p.Split.Mode])
	route, err := p.Group.NewRoute(counts)
	if err != nil {
		return cells, err
	}
	for mode := range cells.Index {
		send(route, &cells.Index[mode], places)
	}
	send(route, &cells.Values, places)
	return cells, p.dismiss()
}

// order returns each cell's place when they are sorted by process, and how many
// each process gets.
func (p *Plan) order(index []int32) (places []int32, counts []int) {
	holder := make([]int32, p.cuts[len(p.cuts)-1])
	for process, first := range p.cuts[:len(p.cuts)-1] {
		for i := first; i < p.cuts[process+1]; i++ {
			holder[i] = int32(process)
		}
	}
	places = memory.Make[int32](len(index))
	for e, i := range index {
		places[e] = holder[i]
	}
	return places, p.Group.SortByProcess(places)
}

// send replaces a column by what arrives. Each copy is released before the next is
// made, so that the exchange needs little more memory than the cells do.
func send[T int32 | float64](route group.Route, column *[]T, places []int32) {
	const worthReleasing = 1 << 16 // cells
	sorted := memory.Make[T](len(places))
	for e, v := range *column {
		sorted[places[e]] = v
	}
	release := func() {
		if len(places) > worthReleasing {
			debug.FreeOSMemory()
		}
	}
	*column = nil
	release()
	*column = group.Exchange(route, sorted)
	release()
}
