package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/polyad-go/polyad/internal/codec/coord"
	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// LoadShards returns the tensor whose entries are spread over several FROSTT files, or
// over several Parquet files that are one long table.
func LoadShards(paths []string, o Options) (*Input, error) { return LoadShare(paths, o, alone{}) }

// loadListed is [LoadShare] for FROSTT files.
func loadListed(paths []string, o Options, with Sharer) (*Input, error) {
	pieces, err := ownPieces(paths, with)
	if err := cmp.Or(err, o.flags().refuse(frosttFormat.noun, frosttFormat.readFlags...)); err != nil {
		return nil, err
	}
	list, err := readShards(pieces, paths[0], o, with)
	if err != nil {
		return nil, err
	}
	var in *Input
	err = list.deal(with)
	if err == nil {
		in, err = finishShare(&contents{list: list}, frosttFormat.name, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", namesOf(paths), err)
	}
	return in, nil
}

// namesOf spells the first few of some paths.
func namesOf(paths []string) string { return strings.Join(paths[:min(len(paths), 3)], ", ") }

// A piece is one of some equal parts of a file.
type piece struct {
	path        string
	part, parts int
}

// ownPieces returns this process's share of the files. Fewer files than processes
// are each cut into ranges of bytes.
func ownPieces(paths []string, with Sharer) (pieces []piece, err error) {
	process, processes := with.Place()
	parts := (processes + len(paths) - 1) / len(paths)
	for _, path := range paths {
		extension, packing := extensions(path)
		if _, err := os.Stat(path); err != nil && path != "-" {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		} else if extension != ".tns" {
			return nil, fmt.Errorf(
				"%s: only .tns files, Parquet files or a single .npy can be read in parts: convert it first", path)
		} else if packing != "" && parts > 1 {
			return nil, fmt.Errorf(
				"%s: a compressed file cannot be read in parts: unpack it, or give at least one shard for each process",
				path)
		}
		for part := range parts {
			pieces = append(pieces, piece{path, part, parts})
		}
	}
	return pieces[len(pieces)*process/processes : len(pieces)*(process+1)/processes], nil
}

// read parses the piece. Its lines have their numbers in the file if that is asked for.
func (p piece) read(o Options, numbered bool) (*coord.Part, error) {
	return withSource(p.path, o, func(s *source) (*coord.Part, error) {
		options := coordinateOptions(s, o)
		text := textio.DecodeLines(s.stream)
		before := 0
		if p.parts > 1 {
			if s.plain == nil {
				return nil, errNotPlain
			}
			lines, offset, err := coord.Lines(s.plain, p.part, p.parts)
			if numbered && err == nil {
				before, err = coord.LinesBefore(s.plain, offset)
			}
			if err != nil {
				return nil, err
			}
			options.Whole = lines
			text = textio.DecodeLines(io.NewSectionReader(lines, 0, lines.Size()))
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

// readShards returns the cells of this process's pieces. An error of the whole bears that name.
func readShards(pieces []piece, name string, o Options, with Sharer) (_ *cellList, err error) {
	var survey coord.Survey
	parts := make([]*coord.Part, len(pieces))
	for k, p := range pieces {
		parts[k], err = p.read(o, false)
		if err != nil {
			return nil, cmp.Or(p.explain(o, nil), err)
		}
		survey.Add(parts[k])
	}
	with.Max(survey[:])
	options := coordinateOptions(&source{}, o)
	if o.Like != nil {
		options.Shape = o.Like.Shape()
	}
	whole, err := survey.Whole(options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	list := &cellList{shape: whole.Shape, base: whole.Base, absent: either(whole.Observed, AbsentMissing, AbsentZero)}
	for k, part := range parts {
		cells, err := part.Cells(whole)
		if err != nil {
			return nil, pieces[k].explain(o, whole)
		}
		parts[k] = nil
		if k == 0 {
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

// finishShare applies the options to the cells that were dealt to this process, which have
// the indices of any o.Like already.
func finishShare(c *contents, format string, o Options) (in *Input, err error) {
	o.Like = nil
	in = &Input{Format: format, Warnings: c.warnings}
	if err := c.finish(in, o); err != nil {
		return nil, err
	}
	with := c.list.sharer()
	in.describe(int(with.Total(float64(tensor.Len(in.Tensor)))), append([]string{format}, c.notes...))
	if distributed.Is[*tensor.Dense](in.Tensor) {
		return in, nil
	}
	in.Tensor, err = with.Block(in.Tensor)
	if err != nil {
		return nil, err
	}
	return in, setAxes(in.Tensor, c.list.axes)
}
