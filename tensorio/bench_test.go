package tensorio_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func randomValues(n int) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = float64(random.IntN(1e5)) / 1e3
	}
	return values
}

// ratings returns a million cells of a tensor with labels.
func ratings() tensor.Tensor {
	random, shape := rand.New(rand.NewPCG(3, 4)), []int{50_000, 10_000, 100}
	cells := tensor.Cells{Index: make([][]int32, len(shape))}
	for _, value := range randomValues(1e6) {
		cells.Append([]int{random.IntN(shape[0]), random.IntN(shape[1]), random.IntN(shape[2])}, value)
	}
	x := testkit.Must(tensor.NewSparse(shape, cells))
	for mode, size := range shape {
		for i := range size {
			x.Axes()[mode].Labels = append(x.Axes()[mode].Labels, "x"+strconv.Itoa(i))
		}
	}
	return x
}

func benchmarkFile(b *testing.B, name string, write func(path string) error, o tensorio.Options) {
	path := filepath.Join(b.TempDir(), name)
	if err := write(path); err != nil {
		b.Fatal(err)
	}
	size := testkit.Must(os.Stat(path)).Size()
	read := func(path string) error {
		_, err := tensorio.Load(path, o)
		return err
	}
	for k, run := range []func(string) error{read, write} {
		b.Run([]string{"read", "write"}[k], func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				if err := run(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkTensor(b *testing.B) {
	dense := func(shape ...int) tensor.Tensor {
		return testkit.Must(tensor.NewDense(shape, randomValues(int(tensor.Size(shape)))))
	}
	cube, matrix, sparse := dense(200, 200, 100), dense(2000, 500), ratings()
	long := tensorio.Options{Modes: []string{"mode1", "mode2", "mode3"}, Value: "value", Absent: tensorio.AbsentZero}
	for _, c := range []struct {
		name  string
		x     tensor.Tensor
		write tensorio.WriteOptions
		read  tensorio.Options
	}{
		{name: "cube.npy", x: cube},
		{name: "single.npy", x: cube, write: tensorio.WriteOptions{Type: "float32"}},
		{name: "fortran.npy", x: cube, write: tensorio.WriteOptions{Fortran: true}},
		{name: "cube.npz", x: cube},
		{name: "cube.mat", x: cube},
		{name: "packed.mat", x: cube, write: tensorio.WriteOptions{Compress: true}},
		{name: "cube.txt", x: cube},
		{name: "matrix.mtx", x: matrix},
		{name: "matrix.csv", x: matrix},
		{name: "matrix.parquet", x: matrix},
		{name: "matrix.xlsx", x: dense(1000, 50)},
		{name: "sparse.npz", x: sparse},
		{name: "sparse.mat", x: sparse},
		{name: "sparse.tns", x: sparse},
		{name: "sparse.tns.gz", x: sparse},
		{name: "sparse.tns.zst", x: sparse},
		{name: "long.csv", x: sparse, read: long},
		{name: "long.parquet", x: sparse, read: long},
	} {
		b.Run(c.name, func(b *testing.B) {
			benchmarkFile(b, c.name, func(path string) error { return tensorio.Write(path, c.x, c.write) }, c.read)
		})
	}
}

func BenchmarkModel(b *testing.B) {
	factor := func(size int) *mat.Dense { return mat.NewDense(size, 10, randomValues(10*size)) }
	m := testkit.Must(model.NewCP(randomValues(10), factor(10_000), factor(1000), factor(2)))
	for _, name := range []string{"model.npz", "model.mat", "model.txt", "model.xlsx", "folder"} {
		b.Run(name, func(b *testing.B) {
			benchmarkFile(b, name, func(path string) error { return tensorio.WriteModel(path, m) }, tensorio.Options{})
		})
	}
}
