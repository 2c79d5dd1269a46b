package travel

// groups lists the places that hold each key, in order.
type groups struct {
	starts []int
	all    []int32
}

// groupBy leaves out negative keys.
func groupBy(size int, keys []int32) groups {
	next := make([]int, size+2)
	for _, key := range keys {
		if key >= 0 {
			next[key+2]++
		}
	}
	for key := range size {
		next[key+2] += next[key+1]
	}
	all := make([]int32, next[size+1])
	for place, key := range keys {
		if key >= 0 {
			all[next[key+1]] = int32(place)
			next[key+1]++
		}
	}
	return groups{next, all}
}

func (g groups) members(key int) []int32 { return g.all[g.starts[key]:g.starts[key+1]] }
