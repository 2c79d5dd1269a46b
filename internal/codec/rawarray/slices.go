package rawarray

import (
	"io"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

// LoadSlices is [Layout.LoadAt] for count slices of a mode, from the first on.
func (l Layout) LoadSlices(
	file *io.SectionReader, offset int64, mode, first, count, threads int,
) (tensor.Storage, error) {
	faster := l.Shape[mode+1:]
	if l.ColumnMajor {
		faster = l.Shape[:mode]
	}
	step := int64(Layout{Type: l.Type, Shape: faster}.Bytes())
	own := runs{file, offset + int64(first)*step, int64(count) * step, int64(l.Shape[mode]) * step}
	l.Shape = slices.Replace(slices.Clone(l.Shape), mode, mode+1, count)
	return l.LoadAt(io.NewSectionReader(own, 0, int64(l.Bytes())), 0, threads)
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
