package kernel

// Widen sets dst to src, which is as long.
func (t *Table) Widen(dst []float64, src []float32) {
	dst = dst[:len(src)]
	whole := len(src) &^ (t.vector - 1)
	if whole > 0 {
		t.widen(&dst[0], &src[0], whole)
	}
	if whole < len(src) {
		widenGo(&dst[whole], &src[whole], len(src)-whole)
	}
}

// flushOffset, if it is added and taken away again, leaves a multiple of 2⁻⁶¹.
const flushOffset = 0x1p-8

// Narrow sets dst to scale·src, which is as long. The scale should bring the largest
// values near 1, since those below 2⁻⁶² become zero. So no product of two results is
// subnormal, which would take some CPUs a hundred times as long.
func (t *Table) Narrow(dst []float32, src []float64, scale float64) {
	dst = dst[:len(src)]
	whole := len(src) &^ (t.vector - 1)
	if whole > 0 {
		t.narrow(&dst[0], &src[0], whole, scale, flushOffset)
	}
	if whole < len(src) {
		narrowGo(&dst[whole], &src[whole], len(src)-whole, scale, flushOffset)
	}
}

func widenGo(dst *float64, src *float32, n int) {
	wide := span(dst, 0, n)
	for i, v := range span(src, 0, n) {
		wide[i] = float64(v)
	}
}

func narrowGo(dst *float32, src *float64, n int, scale, offset float64) {
	narrow := span(dst, 0, n)
	for i, v := range span(src, 0, n) {
		narrow[i] = float32(scale*v + offset - offset)
	}
}
