// Package native reads and writes polyad's own files: .npz archives with JSON
// metadata. A model's parameters are in one archive, and its records of the data
// in another, so that the first can be shared.
package native

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// MetadataKey names the member of an archive that holds its metadata.
const MetadataKey = "meta"

// ReadMetadata returns nil for an archive that some other program wrote.
func ReadMetadata(archive npy.Archive) (*Metadata, error) {
	member := archive.Find(MetadataKey)
	if member == nil || member.Type.Size() != 1 && !member.IsText() {
		return nil, nil
	}
	text, err := member.Raw()
	if err != nil {
		return nil, err
	}
	// JSON has no zero bytes, but ASCII that NumPy stored as a string does.
	return Decode(slices.DeleteFunc(text, func(c byte) bool { return c == 0 }))
}

// Close adds the metadata, unless it is nil, and ends the archive.
func Close(archive *npy.Writer, meta *Metadata) error {
	if meta != nil {
		text, err := meta.Encode()
		if err != nil {
			return err
		}
		archive.Bytes(MetadataKey, text)
	}
	return archive.Close()
}

// WriteModel writes all of a model but its records, which it only describes.
func WriteModel(w io.Writer, m *model.Model) error {
	archive := npy.NewWriter(w, false)
	meta := Describe(m)
	nested := meta
	for prefix, part := range withStarts(m) {
		for _, array := range modelArrays(part, prefix) {
			array.write(archive)
		}
		nested.Records = describeRecords(part)
		if nested.Run != nil {
			nested = nested.Run.Start
		}
	}
	return Close(archive, meta)
}

// HoldsModel reports whether an archive with that metadata, or none, is for
// ReadModel.
func HoldsModel(archive npy.Archive, meta *Metadata) bool {
	if meta == nil {
		return highestFactor(archive) > 0
	}
	return meta.Kind != TensorKind
}

// ReadModel reads a model file or, if meta is nil, just arrays of the same
// names, as numpy.savez writes them.
func ReadModel(archive npy.Archive, meta *Metadata) (*model.Model, error) {
	m := emptyModel(model.CP, max(2, highestFactor(archive)))
	if meta != nil {
		m = meta.model()
	} else if archive.Find("core") != nil {
		m.Kind = model.Tucker
	}
	if m.Kind == recordsKind {
		return nil, errors.New("it holds a model's records of its data; name the model's own file")
	}
	for prefix, part := range withStarts(m) {
		for _, array := range modelArrays(part, prefix) {
			if err := array.read(archive); err != nil {
				return nil, err
			}
		}
		if err := readRecords(archive, part, prefix, inlineRecords); err != nil {
			return nil, err
		}
	}
	if m.Kind.IsCP() && m.Weights == nil {
		m.Weights = slices.Repeat([]float64{1}, m.Rank())
	}
	return m, ValidateStart(m)
}

func emptyModel(kind model.Kind, order int) *model.Model {
	return &model.Model{Kind: kind, Factors: make([]*mat.Dense, order), Axes: make([]tensor.Axis, order)}
}

// ValidateStart is Validate for a model that may leave modes out.
func ValidateStart(m *model.Model) error {
	if !slices.Contains(m.Factors, nil) {
		return m.Validate()
	}
	if m.Rank() == 0 {
		return errors.New("the model has no factors")
	}
	whole := emptyModel(m.Kind, len(m.Factors))
	whole.Weights = m.Weights
	whole.Core = m.Core
	for mode, f := range m.Factors {
		rank := m.Rank()
		if m.Core != nil && mode < len(m.Core.Shape()) {
			rank = m.Core.Shape()[mode]
		}
		whole.Factors[mode] = f
		if f == nil {
			whole.Factors[mode] = mat.NewDense(1, rank, nil)
		}
	}
	return whole.Validate()
}

// highestFactor returns the largest N for which there is a matrix modeN, or 0.
func highestFactor(archive npy.Archive) int {
	highest := 0
	for _, member := range archive {
		if len(member.Shape) == 2 {
			highest = max(highest, FactorNumber(member.Name))
		}
	}
	return highest
}

// FactorNumber returns the N of the key modeN, or 0.
func FactorNumber(key string) int {
	digits, isFactor := strings.CutPrefix(key, factorKey)
	if n, err := strconv.Atoi(digits); isFactor && err == nil && n > 0 && n <= tensor.MaxOrder {
		return n
	}
	return 0
}
