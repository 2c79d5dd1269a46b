package native

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/model"
)

const seenPrefix = "seen"

func seenKey(mode int) string { return seenPrefix + strconv.Itoa(mode+1) }

// inlineRecords lists the records, besides the seen cells, that a model file with
// no second file may hold itself.
var inlineRecords = []string{"trips", "passes"}

// HasRecords reports whether a model, or a start within it, has records at hand.
func HasRecords(m *model.Model) bool {
	for _, part := range withStarts(m) {
		if len(recordNames(part)) > 0 {
			return true
		}
	}
	return false
}

// recordNames lists the arrays of a model's own records that are at hand.
func recordNames(m *model.Model) (names []string) {
	for mode := range m.Seen {
		names = append(names, seenKey(mode))
	}
	return append(names, slices.Sorted(maps.Keys(m.Records))...)
}

// describeRecords returns what a model's file says of its records, or nil if it
// never had any. The digest covers those of its starts too.
func describeRecords(m *model.Model) *model.Detached {
	if !HasRecords(m) {
		return m.Detached
	}
	hash := sha256.New()
	for prefix, part := range withStarts(m) {
		for mode, index := range part.Seen {
			fmt.Fprintln(hash, prefix+seenKey(mode), len(index))
			hash.Write(memory.Bytes(index))
		}
		for _, name := range slices.Sorted(maps.Keys(part.Records)) {
			shape, values := MatrixValues(part.Records[name])
			fmt.Fprintln(hash, prefix+name, shape)
			hash.Write(memory.Bytes(values))
		}
	}
	return &model.Detached{Digest: hex.EncodeToString(hash.Sum(nil)), Names: recordNames(m), SeenCount: m.SeenCount()}
}

// WriteRecords writes the records of a model and of its starts.
func WriteRecords(w io.Writer, m *model.Model) error {
	archive := npy.NewWriter(w, false)
	for prefix, part := range withStarts(m) {
		for mode, index := range part.Seen {
			archive.Indices(prefix+seenKey(mode), []int{len(index)}, index)
		}
		for _, name := range slices.Sorted(maps.Keys(part.Records)) {
			if name == MetadataKey || strings.HasPrefix(name, seenPrefix) {
				return fmt.Errorf("a record cannot be called %q", name)
			}
			record := part.Records[name]
			storedMatrix(prefix+name, &record).write(archive)
		}
	}
	if err := writeIndex(archive, m); err != nil {
		return err
	}
	meta := New(recordsKind, m.Shape())
	meta.Records = describeRecords(m)
	return Close(archive, meta)
}

// RecordsDigest returns the digest that an archive of records states.
func RecordsDigest(archive npy.Archive) (string, error) {
	meta, err := ReadMetadata(archive)
	if err != nil {
		return "", err
	}
	if meta == nil || meta.Kind != recordsKind || meta.Records == nil {
		return "", errors.New("it does not hold a model's records")
	}
	return meta.Records.Digest, nil
}

// checkOwner returns an error unless an archive holds the records that a model lacks.
func checkOwner(m *model.Model, archive npy.Archive) error {
	digest, err := RecordsDigest(archive)
	if err == nil && (m.Detached == nil || digest != m.Detached.Digest) {
		return errors.New("it holds the records of another model")
	}
	return err
}

// WithRecords returns a copy of a model that was read without its records, with
// those of an archive. It refuses any but the very ones that the model had.
func WithRecords(m *model.Model, archive npy.Archive) (*model.Model, error) {
	if err := checkOwner(m, archive); err != nil {
		return nil, err
	}
	whole := withOwnStarts(m)
	for prefix, part := range withStarts(whole) {
		if part.Detached == nil {
			continue
		}
		if err := readRecords(archive, part, prefix, part.Detached.Names); err != nil {
			return nil, err
		}
		if len(recordNames(part)) == len(part.Detached.Names) {
			part.Detached = nil
		}
	}
	if whole.Detached != nil {
		return nil, errors.New("it lacks some of the model's records")
	}
	return whole, ValidateStart(whole)
}

// withOwnStarts returns a shallow copy of a model and of each start within it.
func withOwnStarts(m *model.Model) *model.Model {
	c := *m
	if m.Run != nil && m.Run.Start != nil {
		run := *m.Run
		run.Start = withOwnStarts(run.Start)
		c.Run = &run
	}
	return &c
}

// readRecords gives a model its seen cells and the named records, as far as the
// archive has them.
func readRecords(archive npy.Archive, m *model.Model, prefix string, names []string) error {
	for mode := range m.Factors {
		member := archive.Find(prefix + seenKey(mode))
		if member == nil {
			continue
		}
		index, err := member.Indices()
		if err != nil {
			return err
		}
		m.Seen = append(m.Seen, index)
	}
	for _, name := range names {
		if strings.HasPrefix(name, seenPrefix) {
			continue
		}
		var record *mat.Dense
		if err := storedMatrix(prefix+name, &record).read(archive); err != nil {
			return err
		}
		if record == nil {
			continue
		}
		if m.Records == nil {
			m.Records = map[string]*mat.Dense{}
		}
		m.Records[name] = record
	}
	return nil
}
