package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// ReadSet reads an EEGLAB data set: a .set file, with its values inside it or
// in the .fdt file beside it.
func ReadSet(path string) (_ *Recording, err error) {
	defer pool.Recover(&err)
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := readSet(io.NewSectionReader(file, 0, size), path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// A dataset gives the fields of EEGLAB's struct EEG.
type dataset struct{ *matfile.Array }

func readSet(file *io.SectionReader, path string) (*Recording, error) {
	d, err := readDataset(file)
	if err != nil {
		return nil, err
	}
	shape, err := d.shape()
	if err != nil {
		return nil, err
	}
	files, values := []string{path}, d.Field("data").Numbers()
	if name := d.Field("data").Text(); name != "" {
		files = append(files, valuesPath(path, name))
		values, err = readValues(files[1], shape)
		if err != nil {
			return nil, err
		}
	} else if values == nil || !slices.Equal(d.Field("data").Shape, shape) {
		return nil, fmt.Errorf("its data are not the %s array that nbchan, pnts and trials describe",
			tensor.FormatShape(shape))
	}
	x, err := tensor.NewDense(shape, values)
	if err != nil {
		return nil, err
	}
	r, err := FromTensor(x, number(d.Field("srate")), 1000*number(d.Field("xmin")))
	if err != nil {
		return nil, err
	}
	r.Unit, r.Files, r.Events = "µV", files, d.events(r)
	return r, d.locate(r)
}

// readDataset finds the struct, or from EEGLAB 2021 its fields as variables.
func readDataset(file *io.SectionReader) (dataset, error) {
	variables, err := matfile.Open(file, 0)
	if err != nil {
		return dataset{}, err
	}
	d := dataset{matfile.NewObject("", nil)}
	for _, v := range variables {
		if !slices.Contains(
			[]string{"EEG", "nbchan", "pnts", "trials", "srate", "xmin", "data", "chanlocs", "chaninfo", "event"},
			v.Name,
		) {
			continue
		}
		a, err := v.Read()
		if err != nil || v.Name == "EEG" {
			return dataset{a}, err
		}
		d.Fields, d.Elements = append(d.Fields, v.Name), append(d.Elements, a)
	}
	return d, nil
}

// number returns a scalar, or NaN.
func number(a *matfile.Array) float64 {
	if values := a.Numbers(); len(values) == 1 {
		return values[0]
	}
	return math.NaN()
}

// shape leaves out the trials of a continuous recording.
func (d dataset) shape() (shape []int, err error) {
	for _, field := range []string{"srate", "nbchan", "pnts", "trials"} {
		n := number(d.Field(field))
		if !(n > 0 && n <= tensor.MaxSize) {
			return nil, fmt.Errorf("it is not an EEGLAB data set, which has a positive number in %s", field)
		}
		shape = append(shape, int(n))
	}
	shape = shape[1:]
	if shape[trialMode] == 1 {
		shape = shape[:trialMode]
	}
	return shape, tensor.CheckShape(shape)
}

// valuesPath prefers the file that has the set's own name, since the two are
// often renamed or copied together. It never leaves the set's folder.
func valuesPath(set, stated string) string {
	stated = stated[strings.LastIndexAny(stated, `/\`)+1:]
	twin := strings.TrimSuffix(set, filepath.Ext(set)) + filepath.Ext(stated)
	if _, err := os.Stat(twin); err == nil && twin != set {
		return twin
	}
	return filepath.Join(filepath.Dir(set), stated)
}

// readValues reads little-endian float32, with the channel running fastest.
func readValues(path string, shape []int) ([]float64, error) {
	if !strings.EqualFold(filepath.Ext(path), ".fdt") {
		return nil, fmt.Errorf("its values are in %q, which is no .fdt file: save it again in EEGLAB",
			filepath.Base(path))
	}
	file, size, err := open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("its values are in %s, which is not there", path)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	layout := rawarray.Layout{Type: rawarray.Float32, ColumnMajor: true, Shape: shape}
	if layout.Bytes() != float64(size) {
		return nil, fmt.Errorf("%s has %d bytes, but %s values take %.0f",
			path, size, tensor.FormatShape(shape), layout.Bytes())
	}
	return layout.ReadAt(io.NewSectionReader(file, 0, size), 0, 0)
}

// locate names and places the channels. Standard positions serve only if the
// file has none of its own.
func (d dataset) locate(r *Recording) error {
	locations := d.Field("chanlocs")
	if locations.Len() == 0 {
		return nil
	}
	if locations.Len() != len(r.Channels) {
		return fmt.Errorf("it has %d channels, but %d in chanlocs", len(r.Channels), locations.Len())
	}
	turn := map[string]float64{"+Y": 90, "-X": 180, "-Y": -90}[strings.ToUpper(d.Field("chaninfo").Field("nosedir").Text())]
	axis, placed := tensor.Axis{Name: "channel"}, false
	for i := range r.Channels {
		c := &r.Channels[i]
		c.Name, c.Type = cmp.Or(text(locations.FieldAt(i, "labels")), c.Name), text(locations.FieldAt(i, "type"))
		angle, radius := number(locations.FieldAt(i, "theta")), number(locations.FieldAt(i, "radius"))
		if math.Abs(angle) <= 360 && math.Abs(radius) <= 1 {
			c.Position, placed = polar(angle+turn, 2*radius), placed || radius != 0
		}
		axis.Labels = append(axis.Labels, c.Name)
	}
	for i := 0; !placed && i < len(r.Channels); i++ {
		r.Channels[i].Position = standardPosition(r.Channels[i].Name)
	}
	return r.Data.SetAxis(channelMode, axis)
}

// text spells a field that holds text or one number.
func text(a *matfile.Array) string {
	if n := number(a); !math.IsNaN(n) {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strings.TrimSpace(a.Text())
}

// events reads latencies that count samples from 1, through the trials end to end.
func (d dataset) events(r *Recording) (events []Event) {
	_, samples, trials := around(r.Data.Shape(), timeMode)
	start, list := r.Data.Axes()[timeMode].Coords[0], d.Field("event")
	for i := range list.Len() {
		sample := number(list.FieldAt(i, "latency")) - 1
		trial := max(0, math.Floor((sample+0.5)/float64(samples)))
		if !(trial < float64(trials)) {
			continue
		}
		e := Event{
			Trial:  int(trial),
			Time:   start + 1000*(sample-trial*float64(samples))/r.Rate,
			Fields: map[string]string{},
		}
		for _, field := range list.Fields {
			if value := text(list.FieldAt(i, field)); value != "" {
				e.Fields[strings.ToLower(field)] = value
			}
		}
		events = append(events, e)
	}
	return events
}
