package tensorio

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// A tableSharer can also settle a table's labels among its processes.
type tableSharer interface {
	Sharer
	Processes() *group.Group
}

// namesParquet reports whether a path is a Parquet file by its name, or a folder of parts.
func namesParquet(path string) bool {
	extension, _ := extensions(path)
	return slices.Contains(parquetFormat().extensions, extension) || holdsParts(path)
}

// loadParquet is [LoadShare] for a table in a folder of Parquet parts, or in one or more files.
func loadParquet(paths []string, o Options, with Sharer) (*Input, error) {
	f := parquetFormat()
	if err := o.flags().refuse(f.noun, f.readFlags...); err != nil {
		return nil, err
	}
	options := o.tableOptions(table.Parquet)
	if sharer, ok := with.(tableSharer); ok {
		options.Group = sharer.Processes()
	} else if _, processes := with.Place(); processes > 1 {
		return nil, errors.New("only this module's own processes can share a table")
	}
	if len(paths) == 1 {
		return withSource(paths[0], o, func(s *source) (*Input, error) {
			t, err := s.table(options)
			if err != nil {
				return nil, err
			}
			return readTableShare(t, o, with)
		})
	}
	s := new(source)
	defer s.close()
	names := make([]string, len(paths))
	for k, path := range paths {
		names[k] = filepath.ToSlash(path)
	}
	t, err := s.openNamedParts(names, options)
	if err != nil {
		return nil, err
	}
	in, err := readTableShare(t, o, with)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", namesOf(paths), err)
	}
	return in, nil
}

// readTableShare returns this process's slices of a long table.
func readTableShare(t *table.Table, o Options, with Sharer) (*Input, error) {
	o, err := withModes(t, o)
	switch {
	case err != nil:
		return nil, err
	case o.Modes == nil:
		return nil, errors.New("only a long table can be read in parts: name its columns with `modes`")
	case o.Across != "" && t.Group() != nil:
		return nil, errors.New("`across` runs on a single process only: convert the table first")
	}
	c, err := readLongShare(t, o, with)
	if err != nil {
		return nil, err
	}
	return finishShare(c, string(table.Parquet), o)
}
