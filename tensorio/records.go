package tensorio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/model"
)

// RecordsPath returns where the model saved at a path keeps its records of the
// data: NAME.records.npz for NAME.npz. Those of a symbolic link are beside its
// target.
func RecordsPath(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	return recordsName(path)
}

func recordsName(path string) string {
	extension, packing := extensions(path)
	return path[:len(path)-len(extension+packing)] + ".records.npz" + packing
}

// withRecords returns the model read from a path, with the records beside it if
// they are its own.
func withRecords(m *model.Model, path string, o Options) *contents {
	c := &contents{model: m}
	if m.Detached == nil || path == "-" {
		return c
	}
	m.Detached.File = RecordsPath(path)
	if !exists(m.Detached.File) {
		m.Detached.File = recordsName(path) // where both are links, their targets may have any names
	}
	whole, err := withSource(m.Detached.File, Options{}, func(s *source) (*model.Model, error) {
		isPlain := s.plain != nil
		archive, err := openNPZ(s)
		if err != nil {
			return nil, err
		}
		if o.DeferRecords && isPlain && native.HasIndex(m, archive) {
			m.Detached.Deferred = true
			return m, nil
		}
		return native.WithRecords(m, archive)
	})
	switch {
	case err == nil:
		c.model = whole
	case !errors.Is(err, fs.ErrNotExist):
		c.warnings = append(c.warnings, "left out "+err.Error())
	}
	return c
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// recordsDigest returns "" unless the path is a file of some model's records.
func recordsDigest(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	digest, _ := withSource(path, Options{}, func(s *source) (string, error) {
		archive, err := openNPZ(s)
		if err != nil {
			return "", err
		}
		return native.RecordsDigest(archive)
	})
	return digest
}

// checkRecordsOutput returns an error if the records of a model at path could not
// be saved, or would replace a file that holds something else.
func checkRecordsOutput(path string, inputs []string) error {
	records := RecordsPath(path)
	if exists(records) && recordsDigest(records) == "" {
		err := fmt.Errorf("its records would replace %s, which holds something else; choose another name", records)
		return &atomicfile.Error{Path: path, Err: err}
	}
	return atomicfile.Check(records, 0, inputs...)
}

// writeNative saves a model and its records together, and returns the path of the
// records if there are any. Those of an earlier model are removed.
func (out output) writeNative(m *model.Model, o SaveOptions) (records string, err error) {
	records = RecordsPath(out.path)
	files := []atomicfile.File{{
		Name:        out.path,
		Fill:        out.compression.around(func(w io.Writer) error { return native.WriteModel(w, m) }),
		NoWiderThan: []string{o.PermissionsOf},
	}}
	if !native.HasRecords(m) {
		var stale []string
		if digest := recordsDigest(records); digest != "" && (m.Detached == nil || digest != m.Detached.Digest) {
			stale = []string{records}
		}
		return "", atomicfile.WriteAll(files, stale)
	}
	limits := []string{out.path}
	if o.PermissionsOf != "" {
		limits = append(limits, o.PermissionsOf, RecordsPath(o.PermissionsOf))
	}
	files = append(files, atomicfile.File{
		Name:        records,
		Fill:        out.compression.around(func(w io.Writer) error { return native.WriteRecords(w, m) }),
		NoWiderThan: limits,
	})
	if err := atomicfile.WriteAll(files, nil); err != nil {
		return "", err
	}
	return records, nil
}

// RemoveModel removes a .npz model and the file of its records, if there is one.
func RemoveModel(path string) error {
	records := RecordsPath(path)
	if err := os.Remove(path); err != nil || recordsDigest(records) == "" {
		return err
	}
	return os.Remove(records)
}
