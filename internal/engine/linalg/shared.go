package linalg

import "github.com/polyad-go/polyad/internal/base/group"

// Whole returns all of a matrix that has the same number of rows, each, for every
// slice of a mode, given this process's part: that itself unless the mode is cut.
func Whole(s *group.Split, mode int, part Matrix, each int) Matrix {
	if !s.Cuts(mode) {
		return part
	}
	whole := New(s.Shape[mode]*each, part.Cols)
	whole.RowRange(s.First*each, s.First*each+part.Rows).CopyFrom(part)
	s.Group.Sum(whole.Data)
	return whole
}

// Part returns this process's rows of a whole factor, which are so many if the mode is cut.
func Part(s *group.Split, mode int, whole Matrix, rows int) Matrix {
	if !s.Cuts(mode) {
		return whole
	}
	return whole.RowRange(s.First, s.First+rows)
}

// Touched returns the rows of a factor that this process's cells touch, given those that it
// holds: the same, unless they are fetched from their owners into storage.
func Touched(rows *group.Rows, storage *Matrix, held Matrix) Matrix {
	if !rows.Owned() {
		return held
	}
	storage.Reshape(rows.Touched(held.Rows), held.Cols)
	rows.Fetch(storage.Data, held.Data, held.Cols)
	return *storage
}

// SliceTotals returns a sum over each slice of a mode, given what this process's cells add
// to the slices that it has. It takes over those.
func SliceTotals(s *group.Split, mode int, own []float64) []float64 {
	return Whole(s, mode, Wrap(len(own), 1, s.OverData(mode).Sum(own)), 1).Data
}
