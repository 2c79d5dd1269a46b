package coord

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Part is some lines of FROSTT text. Its index base and shape can be settled
// only together with the other parts.
type Part struct {
	entries *entries
	notes   notes
}

// ReadPart reads whole lines of entries, which follow that many other lines.
func ReadPart(text io.Reader, linesBefore int, opts Options) (*Part, error) {
	r := newReader(text, opts)
	r.number = linesBefore
	words, err := r.peek()
	if err != nil {
		return nil, err
	}
	part := &Part{entries: new(entries)}
	part.notes, err = parseNotes(r.comments)
	if err != nil || len(words) == 0 {
		return part, err
	}
	if len(words) < 3 || len(words) > tensor.MaxOrder+1 {
		err := errors.New("a file that is read in parts must hold nothing but entries: indices and a value")
		return nil, atLine(r.number+1, err)
	}
	part.entries, err = r.entries(layout{len(words) - 1, true})
	return part, err
}

// A Survey is what parts say of the whole tensor, as numbers, so that the survey of
// all is the maximum of theirs, element by element.
type Survey [surveyLargest + 2*tensor.MaxOrder]float64

const (
	surveyOrder = iota
	surveyZero
	surveyObserved
	surveyLargest // one for each mode, and then the sizes that a comment states
	surveyStated  = surveyLargest + tensor.MaxOrder
)

// Add takes in a part.
func (s *Survey) Add(p *Part) {
	raise := func(k, v int) { s[k] = max(s[k], float64(v)) }
	raise(surveyOrder, len(p.entries.Index))
	if p.entries.zeroLine > 0 || p.notes.base == model.FromZero {
		raise(surveyZero, 1)
	}
	if p.notes.observed {
		raise(surveyObserved, 1)
	}
	for mode, largest := range p.entries.largest {
		raise(surveyLargest+mode, largest.index)
	}
	for mode, size := range p.notes.shape[:min(len(p.notes.shape), tensor.MaxOrder)] {
		raise(surveyStated+mode, size)
	}
}

// Whole returns the file that the parts make up, without its cells.
func (s *Survey) Whole(opts Options) (*File, error) {
	f := &File{Format: FROSTT, Shape: slices.Clone(opts.Shape), Observed: s[surveyObserved] > 0}
	if s[surveyOrder] == 0 {
		return nil, errors.New("the file has no entries")
	}
	f.Base = cmp.Or(opts.Base, opts.Inherited, model.FromOne)
	if s[surveyZero] > 0 {
		f.Base = cmp.Or(opts.Base, model.FromZero)
	}
	for mode := 0; len(opts.Shape) == 0 && mode < int(s[surveyOrder]); mode++ {
		reach := s[surveyLargest+mode]
		if f.Base == model.FromZero {
			reach++
		}
		f.Shape = append(f.Shape, int(cmp.Or(s[surveyStated+mode], reach, 1)))
	}
	return f, tensor.CheckShape(f.Shape)
}

// Cells returns the part's cells, counting from 0, once they are checked against
// the whole.
func (p *Part) Cells(whole *File) (tensor.Cells, error) {
	if p.entries.Index == nil {
		return tensor.Cells{Index: make([][]int32, len(whole.Shape))}, nil
	}
	_, _, err := p.entries.settle(whole.Base, whole.Shape)
	return p.entries.Cells, err
}

// Lines returns the lines of a file that begin in one of n equal ranges of bytes,
// and where they begin.
func Lines(file *io.SectionReader, part, n int) (lines *io.SectionReader, offset int64, err error) {
	start := func(part int) (int64, error) {
		at := file.Size() / int64(n) * int64(part)
		if part == n {
			return file.Size(), nil
		} else if at == 0 {
			return 0, nil
		}
		text, err := io.ReadAll(io.NewSectionReader(file, at-1, blockSize))
		if end := slices.Index(text, '\n'); end >= 0 {
			return at + int64(end), err
		} else if len(text) < blockSize {
			return file.Size(), err
		}
		return 0, errLongLine
	}
	lo, errLo := start(part)
	hi, errHi := start(part + 1)
	return io.NewSectionReader(file, lo, hi-lo), lo, cmp.Or(errLo, errHi)
}

// LinesBefore returns the number of lines before an offset.
func LinesBefore(file *io.SectionReader, offset int64) (int, error) {
	lines, err := textio.CountLines(io.NewSectionReader(file, 0, offset), nil)
	return lines - 1, err
}
