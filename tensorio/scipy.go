package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// The archives of scipy.sparse.save_npz hold "format", "shape", "data", and
// the index arrays of that format.

var errSciPyParts = errors.New("the parts of its sparse array do not agree with each other")

func isSciPySparse(archive npy.Archive) bool {
	kind := archive.Find("format")
	return kind != nil && kind.IsText() && archive.Find("shape") != nil && archive.Find("data") != nil
}

// A scipyReader fills a list whose shape and values are already there.
type scipyReader struct {
	archive npy.Archive
	list    *cellList
	err     error // the first of indices
}

func readSciPySparse(archive npy.Archive) (*contents, error) {
	kind, err := archive.Find("format").Strings()
	if err != nil {
		return nil, err
	}
	r := &scipyReader{archive: archive, list: &cellList{absent: AbsentZero}}
	for _, size := range r.indices("shape") {
		r.list.shape = append(r.list.shape, int(size))
	}
	r.list.Values, err = archive.Find("data").Values()
	if err := cmp.Or(r.err, err, tensor.CheckShape(r.list.shape)); err != nil {
		return nil, err
	}
	read := map[string]func() bool{
		"coo": r.coordinates, "csr": r.rows, "csc": r.columns, "bsr": r.blocks, "dia": r.diagonals,
	}[append(kind, "")[0]]
	if read == nil {
		return nil, fmt.Errorf("SciPy's sparse format %q is not known", kind)
	}
	ok := (kind[0] == "coo" || len(r.list.shape) == 2) && read() &&
		!slices.ContainsFunc(r.list.Index, func(index []int32) bool { return len(index) != len(r.list.Values) })
	if r.err == nil && !ok {
		r.err = errSciPyParts
	}
	return &contents{list: r.list, notes: []string{"SciPy " + kind[0]}}, r.err
}

// indices returns an array of whole numbers.
func (r *scipyReader) indices(name string) []int32 {
	member := r.archive.Find(name)
	if member == nil {
		r.err = cmp.Or(r.err, fmt.Errorf("its sparse array lacks %q", name))
		return nil
	}
	whole, err := member.Indices()
	r.err = cmp.Or(r.err, err)
	return whole
}

func (r *scipyReader) coordinates() bool {
	l := r.list
	if r.archive.Find("coords") == nil {
		l.Index = [][]int32{r.indices("row"), r.indices("col")}
		return len(l.shape) == 2
	}
	all, n := r.indices("coords"), len(l.Values)
	if len(all) != n*len(l.shape) {
		return false
	}
	for mode := range l.shape {
		l.Index = append(l.Index, all[mode*n:(mode+1)*n:(mode+1)*n])
	}
	return true
}

func (r *scipyReader) rows() bool {
	starts, minor := r.indices("indptr"), r.indices("indices")
	major, ok := rawarray.ExpandStarts(starts, len(minor))
	r.list.Index = [][]int32{major, minor}
	return ok
}

func (r *scipyReader) columns() bool {
	l := r.list
	m := rawarray.CompressedColumns{
		Height: l.shape[0], Starts: r.indices("indptr"), Rows: r.indices("indices"), Values: l.Values,
	}
	entries, ok := m.Entries(0)
	l.Index = [][]int32{entries.Rows, entries.Columns}
	l.Values = entries.Values
	return ok
}

// blocks reads compressed rows whose entries are dense blocks.
func (r *scipyReader) blocks() bool {
	l, size := r.list, r.archive.Find("data").Shape
	if !r.rows() || len(size) != 3 || size[0] != len(l.Index[0]) {
		return false
	}
	rows, columns := make([]int32, len(l.Values)), make([]int32, len(l.Values))
	for e := range l.Values {
		block := e / (size[1] * size[2])
		i, j := int(l.Index[0][block])*size[1]+e/size[2]%size[1], int(l.Index[1][block])*size[2]+e%size[2]
		if i >= l.shape[0] || j >= l.shape[1] {
			return false
		}
		rows[e], columns[e] = int32(i), int32(j)
	}
	l.Index = [][]int32{rows, columns}
	return true
}

// diagonals reads data[d, j] as the cell (j − offsets[d], j).
func (r *scipyReader) diagonals() bool {
	l := r.list
	size := r.archive.Find("data").Shape
	member := r.archive.Find("offsets")
	if member == nil || len(size) != 2 || member.Count() != float64(size[0]) {
		return false
	}
	var offsets []float64
	offsets, r.err = member.Values()
	if r.err != nil {
		return false
	}
	data := l.Values
	l.Index, l.Values = make([][]int32, 2), data[:0]
	for e, value := range data {
		j := e % size[1]
		if i := float64(j) - offsets[e/size[1]]; value != 0 && j < l.shape[1] && i >= 0 && i < float64(l.shape[0]) {
			l.Append([]int{int(i), j}, value)
		}
	}
	return true
}

func addSciPySparse(archive *npy.Writer, x listedTensor, o WriteOptions) {
	add := func(name string, t rawarray.Type, values []float64, shape ...int) {
		archive.Array(name, rawarray.Layout{Type: t, Shape: shape}, values)
	}
	cells, order := x.Cells(), len(x.Shape())
	if order == 2 {
		archive.Indices("row", []int{cells.Len()}, cells.Index[0])
		archive.Indices("col", []int{cells.Len()}, cells.Index[1])
	} else {
		archive.Indices("coords", []int{order, cells.Len()}, cells.Index...)
	}
	archive.Word("format", "coo")
	add("shape", rawarray.Int64, numbers.Convert[float64](x.Shape()), order)
	add("data", o.elementType(), cells.Values, cells.Len())
	add("_is_array", rawarray.Bool, []float64{1})
}
