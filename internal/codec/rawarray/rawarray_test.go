package rawarray

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"testing"
)

func TestColumnMajorFollowsItsDefinition(t *testing.T) {
	for _, shape := range [][]int{
		{3, 4}, {5, 1, 7}, {2, 3, 4, 5}, {3, 100001}, {100001, 3}, {70, 61, 67}, {200, 201, 9}, {1, 9},
	} {
		l := Layout{Type: Int32, BigEndian: true, ColumnMajor: true, Shape: shape}
		values, file := make([]float64, int(l.Count())), make([]byte, int(l.Bytes()))
		for e := range values {
			place, rest := 0, e
			for _, size := range slices.Backward(shape) {
				place, rest = place*size+rest%size, rest/size
			}
			values[e] = float64(e)
			binary.BigEndian.PutUint32(file[4*place:], uint32(e))
		}
		var written bytes.Buffer
		if err := l.Write(&written, values); err != nil || !bytes.Equal(written.Bytes(), file) {
			t.Errorf("%v: Write gave other bytes (%v)", shape, err)
		}
		if got, err := l.Read(bytes.NewReader(file)); err != nil || !slices.Equal(got, values) {
			t.Errorf("%v: Read gave other values (%v)", shape, err)
		}
		if got, err := l.ReadAt(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), 0, 3); err != nil ||
			!slices.Equal(got, values) {
			t.Errorf("%v: ReadAt gave other values (%v)", shape, err)
		}
	}
}

func TestHalves(t *testing.T) {
	l := Layout{Type: Float16, Shape: []int{1}}
	encode := func(v float64) uint16 {
		var b bytes.Buffer
		if err := l.Write(&b, []float64{v}); err != nil {
			t.Fatal(err)
		}
		return binary.LittleEndian.Uint16(b.Bytes())
	}
	for v, want := range map[float64]uint16{
		0: 0, 1: 0x3c00, -2: 0xc000, 65504: 0x7bff, 0x1p-24: 1, 0x1p-25: 0,
		1.0 / 3: 0x3555, 2047.5: 0x6800, math.Inf(-1): 0xfc00,
	} {
		if got := encode(v); got != want {
			t.Errorf("%v became %#x, want %#x", v, got, want)
		}
	}
	for h := range uint16(halfInfinity + 1) {
		v, err := l.Read(bytes.NewReader(binary.LittleEndian.AppendUint16(nil, h)))
		if err != nil || encode(v[0]) != h {
			t.Fatalf("%#x became %v (%v)", h, v, err)
		}
	}
}

func TestValuesThatDoNotFitAreRefused(t *testing.T) {
	for typ, v := range map[Type]float64{
		Int8: 128, Uint8: -1, Int16: 0.5, Int32: math.NaN(), Int64: 1 << 63, Bool: 2, Float32: 1e39, Float16: 65520,
	} {
		if (Layout{Type: typ, Shape: []int{1}}).Write(io.Discard, []float64{v}) == nil {
			t.Errorf("%s took %v", typ, v)
		}
	}
}
