package cluster

import "fmt"

// AdjustedRand returns the adjusted Rand index of two groupings of the same
// items (Hubert and Arabie 1985): 1 if they are the same but for the groups'
// names, and about 0 if they agree only by chance.
func AdjustedRand[A, B comparable](a []A, b []B) (float64, error) {
	if len(a) != len(b) {
		return 0, fmt.Errorf("the groupings have %d and %d items", len(a), len(b))
	}
	type both struct {
		a A
		b B
	}
	joint := make([]both, len(a))
	for i := range joint {
		joint[i] = both{a[i], b[i]}
	}
	inA, inB, inBoth := pairsTogether(a), pairsTogether(b), pairsTogether(joint)
	if inA == inBoth && inB == inBoth {
		return 1, nil
	}
	expected := inA * inB / choose2(len(a))
	return (inBoth - expected) / ((inA+inB)/2 - expected), nil
}

// pairsTogether counts the pairs of items that share a group.
func pairsTogether[T comparable](groups []T) (count float64) {
	seen := map[T]float64{}
	for _, group := range groups {
		count += seen[group]
		seen[group]++
	}
	return count
}

func choose2(n int) float64 { return float64(n) * float64(n-1) / 2 }
