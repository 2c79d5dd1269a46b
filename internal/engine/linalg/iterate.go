package linalg

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Reciprocals sets dst to 1/d, or to 0 for an unknown on which nothing depends, and returns it.
func Reciprocals(dst, d []float64) []float64 {
	for k, v := range d {
		dst[k] = 0
		if v > 1e-200 {
			dst[k] = 1 / v
		}
	}
	return dst
}

// ConjugateGradients moves x toward a solution of a positive semidefinite system,
// given the matrix's product and x's residual, which it overwrites. The scales, which may
// be nil, are a diagonal preconditioner. It asks goOn before each step, with the number
// of steps so far and the squared size of the residual under that preconditioner.
func ConjugateGradients(
	times func([]float64) []float64, x, residual, scales []float64, goOn func(steps int, size float64) bool,
) {
	if scales == nil {
		scales = slices.Repeat([]float64{1}, len(x))
	}
	scaled := floats.MulTo(make([]float64, len(x)), scales, residual)
	direction := slices.Clone(scaled)
	size := floats.Dot(scaled, residual)
	for steps := 0; goOn(steps, size); steps++ {
		image := times(direction)
		curvature := floats.Dot(direction, image)
		if !(curvature > 0) {
			return
		}
		floats.AddScaled(x, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, image)
		next := floats.Dot(floats.MulTo(scaled, scales, residual), residual)
		floats.AddScaledTo(direction, scaled, next/size, direction)
		size = next
	}
}
