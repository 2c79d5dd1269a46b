package group

// SortByProcess replaces the process of each of some items by the item's place when they
// are sorted by that, stably. It returns how many each process has, for [Group.NewRoute].
func (g *Group) SortByProcess(items []int32) (counts []int) {
	counts = make([]int, g.Size())
	for _, process := range items {
		counts[process]++
	}
	next := make([]int32, g.Size())
	for process := 1; process < len(next); process++ {
		next[process] = next[process-1] + int32(counts[process-1])
	}
	for k, process := range items {
		items[k] = next[process]
		next[process]++
	}
	return counts
}
