package shard

import (
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// ReadSlab returns this process's slices of the array at an offset of a file.
func (p *Plan) ReadSlab(file *io.SectionReader, offset int64, array rawarray.Layout, threads int) (*tensor.Dense, error) {
	if float64(file.Size()-offset) < array.Bytes() {
		return nil, io.ErrUnexpectedEOF
	}
	whole := array.Shape
	err := p.settle(whole, func(mode int) []float64 { return slices.Repeat([]float64{1}, whole[mode]) })
	if err != nil {
		return nil, err
	}
	if array.Shape, err = p.dismiss(); err != nil {
		return nil, err
	}
	mode := p.Split.Mode
	faster := whole[mode+1:]
	if array.ColumnMajor {
		faster = whole[:mode]
	}
	step := int64(tensor.Size(faster)) * int64(array.Type.Size())
	own := runs{file, offset + int64(p.Split.First)*step, int64(array.Shape[mode]) * step, int64(whole[mode]) * step}
	values, err := array.ReadAt(io.NewSectionReader(own, 0, int64(array.Bytes())), 0, threads)
	if err != nil {
		return nil, err
	}
	return tensor.NewDense(array.Shape, values)
}

// runs reads evenly spaced runs of a file's bytes as if they lay end to end.
type runs struct {
	file                  io.ReaderAt
	first, length, stride int64
}

func (r runs) ReadAt(to []byte, at int64) (done int, err error) {
	for done < len(to) && err == nil {
		run, within := (at+int64(done))/r.length, (at+int64(done))%r.length
		var n int
		n, err = r.file.ReadAt(to[done:min(int64(len(to)), int64(done)+r.length-within)], r.first+run*r.stride+within)
		done += n
	}
	if done == len(to) {
		return done, nil
	}
	return done, err
}
