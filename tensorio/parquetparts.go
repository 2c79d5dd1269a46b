package tensorio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
)

// parquetPartsFormat is a folder of Parquet files that are one table, as Spark, Dask,
// DuckDB and Arrow write it.
func parquetPartsFormat() *format {
	f := tableFormat(table.Parquet, "a folder of Parquet parts", nil)
	f.write = nil
	f.recognisesFolder = holdsParts
	return f
}

// holdsParts reports whether a folder says that its files are one table. Other folders
// of Parquet files hold a matrix for each sample.
func holdsParts(folder string) bool {
	entries, _ := os.ReadDir(folder) // the error is met again in reading
	var hasPartitions, hasOtherFiles bool
	for _, entry := range entries {
		name := entry.Name()
		isPart := strings.HasPrefix(name, "part-") || strings.HasPrefix(name, "part.")
		switch {
		case entry.IsDir():
			hasPartitions = hasPartitions || strings.Contains(name, "=")
		case name == "_SUCCESS", isPart && slices.Contains(parquetFormat().extensions, filepath.Ext(name)):
			return true
		case isData(name):
			hasOtherFiles = true
		}
	}
	return hasPartitions && !hasOtherFiles
}

// isData goes by the name of a file or folder. As in Arrow, one that begins with a dot or
// an underscore is not data, unless it is a partition.
func isData(name string) bool {
	isHidden := name[0] == '.' || name[0] == '_' || strings.HasPrefix(strings.ToLower(name), "readme")
	return !isHidden || strings.Contains(name, "=")
}

// openParts opens the files of a folder, with part 2 before part 10.
func (s *source) openParts(o table.Options) (*table.Table, error) {
	names, err := partNames(s.path)
	if err != nil {
		return nil, err
	}
	return s.openNamedParts(names, o)
}

// openNamedParts opens some files as one table. Their names are relative to the source's path.
func (s *source) openNamedParts(names []string, o table.Options) (_ *table.Table, err error) {
	parts := make([]table.ParquetPart, len(names))
	for k, name := range names {
		parts[k], err = s.openPart(name)
		if err != nil {
			return nil, err
		}
	}
	t, err := table.OpenParquet(parts, o)
	if err != nil {
		return nil, err
	}
	t.Notes = append(t.Notes, "one table in "+spell.Count(len(parts), "file"))
	return t, nil
}

// partNames lists the files of data below a folder.
func partNames(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base := entry.Name()
		switch {
		case base == "_delta_log":
			return errors.New("it is a Delta table, whose files include old versions: save it as plain Parquet")
		case entry.IsDir() && !isData(base):
			return fs.SkipDir
		case !entry.IsDir() && isData(base):
			names = append(names, name)
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		return nil, errors.New("the folder holds no Parquet files")
	}
	table.SortNames(names)
	return names, err
}

func (s *source) openPart(name string) (table.ParquetPart, error) {
	p := table.ParquetPart{Name: name}
	f, err := os.Open(filepath.Join(s.path, name))
	if err != nil {
		return p, err
	}
	s.cleanup = append(s.cleanup, f.Close)
	info, err := f.Stat()
	if err != nil {
		return p, err
	}
	p.File = io.NewSectionReader(f, 0, info.Size())
	head := make([]byte, 4)
	if _, err := f.ReadAt(head, 0); err != nil || !parquetFormat().signature(head) {
		return p, fmt.Errorf("the table is in parts, but %s is not Parquet: "+
			"move it away, or join parts of text into one file", name)
	}
	folders := strings.Split(name, "/")
	for _, folder := range folders[:len(folders)-1] {
		if key, value, ok := strings.Cut(folder, "="); ok {
			p.Keys = append(p.Keys, partitionText(key))
			p.Values = append(p.Values, partitionText(value))
		}
	}
	return p, nil
}

// partitionText undoes Hive's spelling of a key or value in a folder's name.
func partitionText(name string) string {
	if name == "__HIVE_DEFAULT_PARTITION__" {
		return ""
	}
	if text, err := url.PathUnescape(name); err == nil {
		return text
	}
	return name
}
