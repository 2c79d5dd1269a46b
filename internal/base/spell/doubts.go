package spell

import "fmt"

// A fit and its report both warn of these doubts. Each warning begins with the same words,
// by which the report knows that it has been given.

// Unconverged begins a warning that a fit ended too soon.
const Unconverged = "the fit did not converge"

// Degenerate begins a warning that two components, counted from 0, cancel each other.
func Degenerate(pair [2]int) string {
	return fmt.Sprintf("components %d and %d are degenerate", pair[0]+1, pair[1]+1)
}
