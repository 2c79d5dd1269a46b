package tensorio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/coord"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/group"
	"github.com/polyad-go/polyad/internal/npy"
	"github.com/polyad-go/polyad/tensor"
)

// LoadShards returns the tensor whose entries are spread over several FROSTT files.
func LoadShards(paths []string, o Options) (*Input, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("there are no files")
	}
	if extension, _ := extensions(paths[0]); len(paths) == 1 && extension == ".npy" && o.Plan != nil {
		return withSource(paths[0], o, func(s *source) (*Input, error) { return readSlab(s, o) })
	}
	if err := o.flags().refuse(frosttFormat.noun, frosttFormat.readFlags...); err != nil {
		return nil, err
	}
	list, err := readShards(paths, o)
	if err != nil {
		return nil, err
	}
	in, err := finishShards(list, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(paths[:min(len(paths), 3)], ", "), err)
	}
	return in, nil
}

func (o Options) group() *group.Group {
	if o.Plan == nil {
		return nil
	}
	return o.Plan.Group
}

// A piece is one of some equal parts of a file.
type piece struct {
	path        string
	part, parts int
}

// ownPieces returns this process's share of the files. Fewer files than processes
// are each cut into ranges of bytes.
func ownPieces(paths []string, g *group.Group) (pieces []piece, err error) {
	parts := (g.Size() + len(paths) - 1) / len(paths)
	for _, path := range paths {
		extension, packing := extensions(path)
		if _, err := os.Stat(path); err != nil && path != "-" {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		} else if extension != ".tns" {
			return nil, fmt.Errorf("%s: only .tns files, or a single .npy, can be read in parts: convert it first", path)
		} else if packing != "" && parts > 1 {
			return nil, fmt.Errorf("%s: a compressed file cannot be read in parts: unpack it, or give at least one shard for each process", path)
		}
		for part := range parts {
			pieces = append(pieces, piece{path, part, parts})
		}
	}
	return pieces[len(pieces)*g.Rank()/g.Size() : len(pieces)*(g.Rank()+1)/g.Size()], nil
}

// read parses the piece. Its lines have their numbers in the file if that is asked for.
func (p piece) read(o Options, numbered bool) (*coord.Part, error) {
	return withSource(p.path, o, func(s *source) (*coord.Part, error) {
		options, text, before := coordinateOptions(s, o), unmarked(s.stream, s.head), 0
		if p.parts > 1 {
			if s.plain == nil {
				return nil, errors.New("only an ordinary, uncompressed file can be read in parts")
			}
			lines, offset, err := coord.Lines(s.plain, p.part, p.parts)
			if numbered && err == nil {
				before, err = coord.LinesBefore(s.plain, offset)
			}
			if err != nil {
				return nil, err
			}
			options.Whole, text = lines, unmarked(io.NewSectionReader(lines, 0, lines.Size()), s.head)
		}
		return coord.ReadPart(text, before, options)
	})
}

// explain returns the error that a piece has met, with its true line number. That
// takes a pass over the file up to the piece, which only an error is worth.
func (p piece) explain(o Options, whole *coord.File) error {
	part, err := p.read(o, true)
	if err != nil || whole == nil {
		return err
	}
	_, err = part.Cells(whole)
	return fmt.Errorf("%s: %w", p.path, err)
}

// readShards returns the cells of this process's pieces.
func readShards(paths []string, o Options) (*cellList, error) {
	pieces, err := ownPieces(paths, o.group())
	if err != nil {
		return nil, err
	}
	var survey coord.Survey
	parts := make([]*coord.Part, len(pieces))
	for k, p := range pieces {
		if parts[k], err = p.read(o, false); err != nil {
			return nil, firstError(p.explain(o, nil), err)
		}
		survey.Add(parts[k])
	}
	o.group().Max(survey[:])
	options := coordinateOptions(&source{}, o)
	if o.Like != nil {
		options.Shape = o.Like.Shape()
	}
	whole, err := survey.Whole(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", paths[0], err)
	}
	list := &cellList{shape: whole.Shape, base: whole.Base, absent: either(whole.Observed, AbsentMissing, AbsentZero)}
	for k, part := range parts {
		cells, err := part.Cells(whole)
		if err != nil {
			return nil, pieces[k].explain(o, whole)
		}
		if parts[k] = nil; k == 0 {
			list.Cells = cells
			continue
		}
		for mode, index := range cells.Index {
			list.Index[mode] = append(list.Index[mode], index...)
		}
		list.Values = append(list.Values, cells.Values...)
	}
	return list, nil
}

// finishShards deals the cells out, if there are several processes, and applies
// the options.
func finishShards(list *cellList, o Options) (in *Input, err error) {
	var own []int
	if o.Plan != nil {
		if list.Cells, own, err = o.Plan.Deal(list.Cells, list.shape); err != nil {
			return nil, err
		}
	}
	in, o.Like = &Input{Format: frosttFormat.name}, nil
	if _, err := list.finish(in, o); err != nil {
		return nil, err
	}
	g := o.group()
	notes := []string{in.Format, "indices from " + string(in.IndexBase)}
	if in.Repeats = int(g.Total(float64(in.Repeats))); in.Repeats > 0 {
		notes = append(notes, counted(in.Repeats, "repeat")+" combined")
	}
	in.describe(int(g.Total(float64(len(in.Tensor.Values())))), notes)
	if o.Plan == nil {
		return in, nil
	}
	split, cells := o.Plan.Split, in.Tensor.(fitting.Listed).Cells()
	for e := range cells.Values {
		cells.Index[split.Mode][e] -= int32(split.First)
	}
	if _, sparse := in.Tensor.(*tensor.Sparse); sparse {
		in.Tensor, err = tensor.NewSparse(own, cells)
	} else {
		in.Tensor, err = tensor.NewObserved(own, cells)
	}
	in.Tensor = fitting.NewBlock(in.Tensor, split)
	return in, err
}

// readSlab returns this process's slices of a NumPy array.
func readSlab(s *source, o Options) (*Input, error) {
	h, err := npy.ReadHeader(s.stream)
	if err != nil {
		return nil, err
	}
	err = firstError(o.flags().refuse(npyFormat.noun), h.CheckReal(), tensor.CheckShape(h.Shape), agreeOnShape(h.Shape, o))
	if err != nil {
		return nil, err
	}
	if s.plain == nil {
		return nil, errors.New("only an ordinary, uncompressed file can be read in parts")
	}
	own, err := o.Plan.ReadSlab(s.plain, h.Length, h.Layout, o.Threads)
	if err != nil {
		return nil, err
	}
	if e := screen(own.Values(), o); e >= 0 {
		index := tensor.Unravel(slices.Clone(h.Shape), own.Shape(), e)
		index[o.Plan.Split.Mode] += o.Plan.Split.First
		return nil, infinite(index)
	}
	o.Shape, o.Like = nil, nil
	if own, err = finishDense(own, o); err != nil {
		return nil, err
	}
	in := &Input{Tensor: fitting.NewBlock(own, o.Plan.Split), Format: npyFormat.name}
	in.describe(0, []string{in.Format, string(h.Type)})
	return in, nil
}
