package numbers

import "strconv"

// Rounded returns v to that many significant decimal digits.
func Rounded(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it was just formatted
	return rounded
}
