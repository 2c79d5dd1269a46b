package coord

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

const bannerWord = "%%MatrixMarket"

func isBanner(line string) bool {
	return len(line) >= len(bannerWord) && strings.EqualFold(line[:len(bannerWord)], bannerWord)
}

// A banner is the first line of a Matrix Market file.
type banner struct {
	array, pattern bool
	// mirror is the ratio of a cell above the diagonal to its image below, or 0
	// if the file lists both.
	mirror float64
}

var mirrors = map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}

func parseBanner(line string) (banner, error) {
	words := strings.Fields(strings.ToLower(line))
	if len(words) != 5 || words[1] != "matrix" {
		return banner{}, fmt.Errorf("the banner should read %q", bannerWord+" matrix FORMAT FIELD SYMMETRY")
	}
	format, field, symmetry := words[2], words[3], words[4]
	mirror, known := mirrors[symmetry]
	b := banner{format == "array", field == "pattern", mirror}
	switch {
	case field == "complex":
		return b, errors.New("the values are complex, and only real ones can be fitted")
	case !known || !b.array && format != "coordinate" || b.array && b.pattern ||
		!slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field):
		return b, fmt.Errorf("there is no Matrix Market form %.80q", strings.Join(words[2:], " "))
	}
	return b, nil
}

func (r *reader) matrixMarket() (*File, error) {
	b, err := parseBanner(r.comments[0])
	if err != nil {
		return nil, err
	}
	n := 3
	if b.array {
		n = 2
	}
	sizes, err := r.counts(n, "the sizes")
	if err != nil {
		return nil, err
	}
	shape := sizes[:2:2]
	if err := tensor.CheckShape(shape); err != nil {
		return nil, atLine(r.number, err)
	}
	if b.mirror != 0 && shape[0] != shape[1] {
		return nil, r.errorf("a symmetric matrix is square, not %s", tensor.FormatShape(shape))
	}
	if !b.array {
		return r.marketCoordinates(b, shape, sizes[2])
	}
	f := &File{Format: MatrixMarket, Shape: shape}
	if b.mirror == 0 {
		f.Dense, err = r.columnMajor(shape)
	} else {
		f.Dense, err = r.triangle(shape[0], b.mirror)
	}
	return f, err
}

func (r *reader) marketCoordinates(b banner, shape []int, count int) (*File, error) {
	e, err := r.entries(layout{2, !b.pattern})
	if err != nil {
		return nil, err
	}
	if err := e.expect(float64(count)); err != nil {
		return nil, err
	}
	if b.pattern {
		e.Values = memory.Make[float64](count)
		for i := range e.Values {
			e.Values[i] = 1
		}
	}
	if b.mirror != 0 {
		e.reflect(b.mirror)
	}
	return r.listed(MatrixMarket, e, model.FromOne, shape)
}

// reflect adds the image of each cell off the diagonal.
func (e *entries) reflect(ratio float64) {
	rows, columns := e.Index[0], e.Index[1]
	for k, value := range e.Values {
		if i, j := rows[k], columns[k]; i != j {
			rows = append(rows, j)
			columns = append(columns, i)
			e.Values = append(e.Values, ratio*value)
		}
	}
	e.Index[0], e.Index[1] = rows, columns
	e.add(&extent{largest: [tensor.MaxOrder]sighting{e.largest[1], e.largest[0]}})
}

// triangle reads the lower triangle of a square matrix, by columns. That of a
// skew-symmetric one lacks the diagonal.
func (r *reader) triangle(size int, mirror float64) (*tensor.Dense, error) {
	skip := 0
	if mirror < 0 {
		skip = 1
	}
	values, err := r.values(float64(size-skip) * float64(size-skip+1) / 2)
	if err != nil {
		return nil, err
	}
	x, err := tensor.NewDense([]int{size, size}, nil)
	if err != nil {
		return nil, err
	}
	cells := x.Values()
	for j := range size {
		for i := j + skip; i < size; i++ {
			cells[i*size+j], cells[j*size+i], values = values[0], mirror*values[0], values[1:]
		}
	}
	return x, nil
}

// WriteMatrixMarket writes a matrix in the general form, as an array if it is
// dense.
func WriteMatrixMarket(to io.Writer, x tensor.Tensor) error {
	shape := x.Shape()
	w := &writer{to: to}
	if dense, ok := x.(*tensor.Dense); ok {
		w.line(bannerWord, "matrix array real general")
		w.sizes(shape)
		w.columnMajor(dense)
	} else {
		w.line(bannerWord, "matrix coordinate real general")
		_, _ = io.WriteString(w, notes{observed: isObserved(x)}.comment("%"))
		w.line(shape[0], shape[1], len(x.Values()))
		w.entries(x, 1)
	}
	return w.err
}
