package polyad

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A dataset is what a source held, and what has been done to it since.
type dataset struct {
	*tensorio.Input
	source Source
	network
	exclusion
	// corrections is nil unless a field made the data from an instrument's readings.
	corrections *model.Corrections
}

// modelDataset returns the dataset of a model that has been read.
func modelDataset(m *model.Model, source Source) *dataset {
	return &dataset{Input: &tensorio.Input{Model: m}, source: source}
}

// fromCoordinates reports whether the data is a coordinate file, whose indices decide its shape.
func (d *dataset) fromCoordinates() bool { return d.IndexBase != "" && !d.source.isValue() }

// asRead returns the data with the slices that were excluded.
func (d *dataset) asRead() *tensorio.Input { return cmp.Or(d.whole, d.Input) }

// load reads a source, says what it understood, and then names axes, joins the ends
// of links and leaves out slices that are excluded or rare.
func (s *session) load(source Source, r reader) (*dataset, error) {
	in, err := s.readWhole(source, r)
	if err != nil {
		return nil, err
	}
	d := &dataset{Input: in, source: source}
	if err := d.findEnds(r.Reading); err != nil {
		return nil, err
	}
	for _, spec := range r.Axis {
		if err := s.nameAxis(spec, source.Path, in); err != nil {
			return nil, fmt.Errorf("`axis` %s: %w", spec, err)
		}
	}
	if err := s.joinEnds(d, r.Reading); err != nil {
		return nil, err
	}
	if err := s.exclude(d, r.Exclude); err != nil {
		return nil, err
	}
	return d, s.filterRare(d, r)
}

// readWhole reads a source with its shards, or this process's share of them.
func (s *session) readWhole(source Source, r reader) (*tensorio.Input, error) {
	o, err := r.options()
	switch {
	case err != nil:
		return nil, err
	case !source.isFile() && r.shared:
		return nil, usagef("the processes share a file, so save %s first, without the launcher: "+
			"polyad convert %[1]s data.npy", source)
	case !source.isFile() && len(r.shards) > 0:
		return nil, usagef("only files have shards")
	case r.shared || len(r.shards) > 0:
		return s.readShards(append([]string{source.Path}, r.shards...), o)
	case source.isExample():
		err := optionsOf(&r.Reading).refuseInput("files, not examples",
			"axis", "exclude", "min-cells", "symmetric", "same-labels")
		if err != nil {
			return nil, err
		}
	case r.besideData:
		return s.readBesideData(source, o)
	}
	return s.read(source, o)
}

// readBesideData is read for a file other than the data.
func (s *session) readBesideData(source Source, o tensorio.Options) (*tensorio.Input, error) {
	return readOther(s, source.String(), o, func(o tensorio.Options) (*tensorio.Input, error) {
		return s.read(source, o)
	})
}

// read returns what a source holds, and says what it understood.
func (s *session) read(source Source, o tensorio.Options) (in *tensorio.Input, err error) {
	switch {
	case source.isExample():
		in, err = simulate(strings.TrimPrefix(source.Path, examplePrefix))
	case source.isValue():
		in, err = source.readValue(o)
	default:
		in, err = tensorio.Load(source.locate(o))
	}
	if err != nil {
		return nil, err
	}
	s.announce(source.String(), in)
	return in, nil
}

func (s *session) readShards(paths []string, o tensorio.Options) (in *tensorio.Input, err error) {
	s.inputs = append(s.inputs, paths...)
	if processes := s.host.Processes; processes != nil {
		in, err = tensorio.LoadShare(paths, o, processes.plan)
	} else {
		in, err = tensorio.LoadShards(paths, o)
	}
	if err != nil {
		return nil, err
	}
	name := paths[0]
	if len(paths) > 1 {
		name += " and " + spell.Count(len(paths)-1, "more shard")
	}
	s.announce(name, in)
	return in, nil
}

func simulate(example string) (*tensorio.Input, error) {
	problem, err := synth.Example(example)
	if err != nil {
		return nil, usage(err)
	}
	x := problem.Data
	description := fmt.Sprintf("%s %s tensor (%s)",
		kindOf(x), tensor.FormatShape(x.Shape()), strings.TrimSuffix(problem.Description, "."))
	return &tensorio.Input{Tensor: x, Format: "example", Description: description}, nil
}

// announce says what a source was understood to be.
func (s *session) announce(name string, in *tensorio.Input) {
	s.notef("%s: %s", name, in.Description)
	s.warn(in.Warnings...)
}

func (s *session) loadTensor(source Source, r reader) (*dataset, error) {
	d, err := s.load(source, r)
	if err == nil && d.Tensor == nil {
		return nil, notData(source)
	}
	return d, err
}

func notData(source Source) error {
	return fmt.Errorf("%s holds a model, not data; predict turns a model into a tensor", source)
}

func (s *session) loadDense(source Source, r reader) (*tensor.Dense, error) {
	d, err := s.loadTensor(source, r)
	if err != nil {
		return nil, err
	}
	return tensor.ToDense(d.Tensor)
}

// loadStored reads a model as it was saved, and names its modes by any axes.
func (s *session) loadStored(source Source, r reader) (*model.Model, error) {
	d, err := s.load(source, r)
	if err != nil {
		return nil, err
	}
	if d.Model == nil {
		return nil, fmt.Errorf("%s holds a tensor, not a model", source)
	}
	return d.Model, nil
}

// loadModel reads a whole model, with real factors.
func (s *session) loadModel(source Source, axes ...string) (*model.Model, error) {
	return s.loadModelBy(source, reader{Reading: Reading{Axis: axes}})
}

func (s *session) loadModelBy(source Source, r reader) (*model.Model, error) {
	m, err := s.loadStored(source, r)
	if err != nil {
		return nil, err
	}
	m = m.Real()
	if err := m.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	s.warnOfLostOverrides(source, m)
	return m, nil
}

func (s *session) warnOfLostOverrides(source Source, m *model.Model) {
	if m.LostOverrides() && !m.Detached.Deferred {
		s.warnf("%s lacks its records, which hold the forecasts of single cells, so only its components are used",
			source)
	}
}
