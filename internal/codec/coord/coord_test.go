package coord

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func whole(text []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text)))
}

// manyLines returns text of several blocks, with blank lines, and its cells.
func manyLines(n int) ([]byte, tensor.Cells) {
	random := rand.New(rand.NewPCG(3, 4))
	cells := tensor.Cells{
		Index:  [][]int32{make([]int32, n), make([]int32, n), make([]int32, n)},
		Values: make([]float64, n),
	}
	var text []byte
	for e := range n {
		for _, column := range cells.Index {
			column[e] = random.Int32N(1<<31-1) >> random.IntN(31)
			text = fmt.Appendf(text, "%d ", column[e]+1)
		}
		cells.Values[e] = float64(random.IntN(1e7)) / 1e6
		text = fmt.Appendf(text, "%f\n", cells.Values[e])
		if e%1000 == 999 {
			text = append(text, '\n')
		}
	}
	return text, cells
}

func TestBlocksKeepOrderAndLineNumbers(t *testing.T) {
	text, want := manyLines(50_000)
	bad := slices.Concat(text, []byte("1 1 x 1\n"), text, []byte("y\n"))
	for _, threads := range []int{1, 3} {
		for _, size := range []*io.SectionReader{nil, whole(text)} {
			f, err := Read(bytes.NewReader(text), Options{Threads: threads, Whole: size})
			if err != nil || !reflect.DeepEqual(f.Cells, want) {
				t.Errorf("%d threads: the cells differ (%v)", threads, err)
			}
		}
		if _, err := Read(bytes.NewReader(bad), Options{Threads: threads}); err == nil ||
			!strings.HasPrefix(err.Error(), "line 50051:") {
			t.Errorf("got %v, want an error on line 50051", err)
		}
	}
}

func TestCellsNeedNoValues(t *testing.T) {
	for _, text := range []string{"1 2\n3 1", "1 2 9\n3 1 9\n"} {
		f, err := ReadCells(strings.NewReader(text), Options{Shape: []int{4, 4}, Inherited: model.FromZero})
		if err != nil || !reflect.DeepEqual(f.Cells.Index, [][]int32{{1, 3}, {2, 1}}) {
			t.Errorf("%q gave %+v, %v", text, f, err)
		}
	}
}

func TestRoundTrips(t *testing.T) {
	writers := []func(io.Writer, tensor.Tensor) error{
		func(w io.Writer, x tensor.Tensor) error { return WriteFROSTT(w, x, model.FromOne) },
		func(w io.Writer, x tensor.Tensor) error { return WriteFROSTT(w, x, model.FromZero) },
		WriteMatrixMarket,
		WriteToolbox,
	}
	rapid.Check(t, func(t *rapid.T) {
		shape, n := rapid.SliceOfN(rapid.IntRange(1, 9), 2, 2).Draw(t, "shape"), rapid.IntRange(0, 12).Draw(t, "n")
		cells := tensor.Cells{Values: rapid.SliceOfN(rapid.Float64Range(-1e300, 1e300), n, n).Draw(t, "values")}
		for _, size := range shape {
			cells.Index = append(cells.Index, rapid.SliceOfN(rapid.Int32Range(0, int32(size-1)), n, n).Draw(t, "index"))
		}
		x, err := tensor.NewObserved(shape, cells)
		if err != nil {
			t.Fatal(err)
		}
		for _, write := range writers {
			var text bytes.Buffer
			if err := write(&text, x); err != nil {
				t.Fatal(err)
			}
			f, err := Read(bytes.NewReader(text.Bytes()), Options{})
			if err != nil || fmt.Sprint(f.Shape, f.Cells) != fmt.Sprint(shape, x.Cells()) ||
				f.Observed == (f.Format == Toolbox) {
				t.Fatalf("%q gave %+v, %v", &text, f, err)
			}
		}
	})
}

// FuzzRead checks that whatever is accepted makes a tensor, and that a file
// and a stream agree.
func FuzzRead(f *testing.F) {
	testkit.CapMemory(f)
	for _, seed := range []string{
		"# polyad shape=3,3 absent=missing\n1 2 3.5\n2 1 nan\n",
		"sptensor indices-start-at-zero\n2\n2 2\n1\n0 1 2\n",
		"tensor\n2\n1 2\n1\n2\n",
		"matrix\n2\n1 2\n1 2\n",
		"ktensor\n2\n1 1\n1\n2\nmatrix\n2\n1 1\n3\nfacmatrix\n2\n1 1\n4\n",
		"%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n",
		"%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		Detect(text)
		ResemblesFROSTT(text)
		file, err := Read(bytes.NewReader(text), Options{Threads: 1, Whole: whole(text)})
		stream, streamErr := Read(bytes.NewReader(text), Options{Threads: 1})
		if fmt.Sprint(err) != fmt.Sprint(streamErr) ||
			err == nil && fmt.Sprint(file.Cells) != fmt.Sprint(stream.Cells) {
			t.Fatalf("a file gave %v, %v and a stream %v, %v", file, err, stream, streamErr)
		}
		if err == nil && file.Dense == nil && file.Model == nil {
			if _, err := tensor.NewSparse(file.Shape, file.Cells); err != nil {
				t.Fatal(err)
			}
		}
	})
}
