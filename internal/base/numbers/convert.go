package numbers

import "slices"

// Convert returns a list in another type of number, or nil if it is empty.
func Convert[To, From ~float64 | int32 | int](from []From) []To {
	to := slices.Grow([]To(nil), len(from))
	for _, v := range from {
		to = append(to, To(v))
	}
	return to
}
