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

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/foreign"
	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// ReadSet reads an EEGLAB data set: a .set file, with its values inside it or
// in the .fdt file beside it.
func ReadSet(path string) (*Recording, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return DecodeSet(io.NewSectionReader(file, 0, size), path)
}

// DecodeSet is [ReadSet] for the bytes of a .set file. Any .fdt file is beside the path.
func DecodeSet(file *io.SectionReader, path string) (_ *Recording, err error) {
	defer pool.Recover(&err)
	r, err := readSet(file, path)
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
	files := []string{path}
	var x *tensor.Dense
	if name := d.Field("data").Text(); name != "" {
		files = append(files, valuesPath(path, name))
		x, err = readValues(files[1], shape)
	} else {
		x, err = d.values(shape)
	}
	if err != nil {
		return nil, err
	}
	r, err := FromTensor(x, number(d.Field("srate")), 1000*number(d.Field("xmin")))
	if err != nil {
		return nil, err
	}
	r.Unit = "µV"
	r.Files = files
	r.Events = d.events(r)
	return r, d.locate(r)
}

// values returns the data within the set. Its trials may stand end to end.
func (d dataset) values(shape []int) (*tensor.Dense, error) {
	data := d.Field("data")
	channels, samples, trials := around(shape, timeMode)
	if float64(len(data.Numbers())) == tensor.Size(shape) && data.Shape[channelMode] == channels {
		switch data.Shape[timeMode] {
		case samples:
			return tensor.NewDense(shape, data.Values)
		case samples * trials:
			x, err := tensor.NewDense([]int{channels, trials, samples}, data.Values)
			if err != nil {
				return nil, err
			}
			return tensor.Permute(x, 0, 2, 1)
		}
	}
	return nil, fmt.Errorf("its data are not the %s array that nbchan, pnts and trials describe",
		tensor.FormatShape(shape))
}

var datasetVariables = strings.Fields("EEG nbchan pnts trials srate xmin data chanlocs chaninfo event epoch")

// readDataset finds the struct, or from EEGLAB 2021 its fields as variables.
func readDataset(file *io.SectionReader) (dataset, error) {
	if err := foreign.RefuseFile(file); err != nil {
		return dataset{}, err
	}
	variables, err := matfile.Open(file, 0)
	if err != nil {
		return dataset{}, err
	}
	d := dataset{matfile.NewObject("", nil)}
	for _, v := range variables {
		if !slices.Contains(datasetVariables, v.Name) {
			continue
		}
		a, err := v.Read()
		if err != nil || v.Name == "EEG" {
			return dataset{a}, err
		}
		d.Fields = append(d.Fields, v.Name)
		d.Elements = append(d.Elements, a)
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
func readValues(path string, shape []int) (*tensor.Dense, error) {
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
	values, err := layout.ReadAt(io.NewSectionReader(file, 0, size), 0, 0)
	if err != nil {
		return nil, err
	}
	return tensor.NewDense(shape, values)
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
	nose := strings.ToUpper(d.Field("chaninfo").Field("nosedir").Text())
	turn := map[string]float64{"+Y": 90, "-X": 180, "-Y": -90}[nose]
	placed := false
	for i := range r.Channels {
		c := &r.Channels[i]
		c.Name = cmp.Or(text(locations.FieldAt(i, "labels")), c.Name)
		c.Type = text(locations.FieldAt(i, "type"))
		if angle, radius, ok := polarLocation(locations, i); ok {
			c.Position = polar(angle+turn, radius)
			placed = placed || radius != 0
		}
	}
	if !placed {
		placeByName(r.Channels)
	}
	return r.Data.SetAxis(channelMode, tensor.Axis{Name: "channel", Labels: channelNames(r.Channels)})
}

// polarLocation reads theta and radius, or else X (to the nose), Y (to the left
// ear) and Z. MNE gives a channel of no known place a theta and radius of 0.
func polarLocation(locations *matfile.Array, i int) (angle, radius float64, ok bool) {
	field := func(name string) float64 { return number(locations.FieldAt(i, name)) }
	angle, radius = field("theta"), 2*field("radius")
	stated := math.Abs(angle) <= 360 && math.Abs(radius) <= 2
	if stated && (radius != 0 || len(locations.FieldAt(i, "X").Numbers()) == 0) {
		return angle, radius, true
	}
	return toPolar(r3.Vec{X: -field("Y"), Y: field("X"), Z: field("Z")})
}

// text spells a field that holds text or one number.
func text(a *matfile.Array) string {
	if n := number(a); !math.IsNaN(n) {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strings.TrimSpace(a.Text())
}
