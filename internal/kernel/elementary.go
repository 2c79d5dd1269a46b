package kernel

import "math"

// longestCall bounds the elements that one call of an elementwise kernel takes.
const longestCall = 1 << 14

// Exp sets dst[i] to exp(src[i]), to about one unit in the last place, with
// the special cases of [math.Exp]. dst is at least as long as src, and may be src.
func (t *Table) Exp(dst, src []float64) { elementwise(t.exp, dst, src) }

// Log is [Table.Exp] for the natural logarithm.
func (t *Table) Log(dst, src []float64) { elementwise(t.log, dst, src) }

func elementwise(f func(dst, src *float64, n int), dst, src []float64) {
	for i := 0; i < len(src); i += longestCall {
		n := min(longestCall, len(src)-i)
		_ = dst[i+n-1]
		f(&dst[i], &src[i], n)
	}
}

func expGo(dst, src *float64, n int) {
	out := span(dst, 0, n)
	for i, x := range span(src, 0, n) {
		if x > 709 { // on amd64, math.Exp overflows before its result does
			out[i] = math.Exp(x-1) * math.E
		} else {
			out[i] = math.Exp(x)
		}
	}
}

func logGo(dst, src *float64, n int) {
	out := span(dst, 0, n)
	for i, x := range span(src, 0, n) {
		if x < 0x1p-1022 { // on amd64, math.Log takes subnormals for normal numbers
			out[i] = math.Log(x*0x1p54) - 54*math.Ln2
		} else {
			out[i] = math.Log(x)
		}
	}
}
