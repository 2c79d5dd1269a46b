package tensorio

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/tensor"
)

// Cell Ranger, of 10x Genomics, writes a folder with matrix.mtx, whose rows are
// listed in features.tsv (before version 3, genes.tsv) and whose columns are
// listed in barcodes.tsv. Archives such as GEO put a sample's name before each.
var tenxFormat = &format{
	name: "10x", noun: "a 10x folder",
	recognisesFolder: func(path string) bool {
		parts := tenxParts(path)
		return parts["matrix"] != nil && (parts["features"] != nil || parts["barcodes"] != nil)
	},
	read: readTenx,
}

var tenxName = regexp.MustCompile(`^(?:[^.].*)?(?:(matrix)\.mtx|(features|genes|barcodes)\.tsv)(?:\.gz|\.zst)?$`)

// tenxParts lists a folder's files under "matrix", "features" and "barcodes".
func tenxParts(folder string) map[string][]string {
	entries, _ := os.ReadDir(folder) // the reader of other folders reports any failure
	parts := map[string][]string{}
	for _, entry := range entries {
		name := entry.Name()
		match := tenxName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		part := strings.Replace(match[1]+match[2], "genes", "features", 1)
		// A file that was unpacked beside its original is listed just before it.
		unpacked := strings.TrimSuffix(name, filepath.Ext(name))
		if earlier := parts[part]; earlier == nil || earlier[len(earlier)-1] != unpacked {
			parts[part] = append(earlier, name)
		}
	}
	return parts
}

// withTenxPart opens the folder's one file of that part.
func withTenxPart[T any](folder, part string, use func(*source) (T, error)) (result T, err error) {
	names := tenxParts(folder)[part]
	if len(names) == 0 {
		return result, fmt.Errorf("it is a 10x folder that lacks %s.tsv", part)
	}
	if len(names) > 1 {
		return result, fmt.Errorf("it holds several 10x samples (%s): give each a folder", table.List(names))
	}
	result, err = withSource(filepath.Join(folder, names[0]), Options{}, use)
	if err != nil {
		err = fmt.Errorf("%s: %w", names[0], errors.Unwrap(err))
	}
	return result, err
}

func readTenx(s *source, o Options) (*contents, error) {
	c, err := withTenxPart(s.path, "matrix", func(s *source) (*contents, error) { return readCoordinates(s, o) })
	if err != nil {
		return nil, err
	}
	if c.list == nil || len(c.list.shape) != 2 {
		return nil, errors.New("its matrix.mtx is not a sparse matrix in the Matrix Market format")
	}
	features, err := withTenxPart(s.path, "features", tabbedRows)
	if err != nil {
		return nil, err
	}
	barcodes, err := withTenxPart(s.path, "barcodes", tabbedRows)
	if err != nil {
		return nil, err
	}
	if len(features) != c.list.shape[0] || len(barcodes) != c.list.shape[1] {
		return nil, fmt.Errorf("its matrix is %s, but it lists %s and %s", tensor.FormatShape(c.list.shape),
			spell.Count(len(features), "feature"), spell.Count(len(barcodes), "barcode"))
	}
	// A feature has an identifier, a name that need not be unique, and a kind.
	c.list.axes = []tensor.Axis{
		{Name: "feature", Labels: tabbedColumn(features, 0), Titles: tabbedColumn(features, 1)},
		{Name: "barcode", Labels: tabbedColumn(barcodes, 0)},
	}
	if kinds, _ := table.Unite(tabbedColumn(features, 2)); len(kinds) > 1 {
		c.warnings = append(c.warnings, "its features are of several kinds, which are all read: "+table.List(kinds))
	}
	return c, nil
}

// tabbedRows splits lines at tabs. These files have no header and no quoting.
func tabbedRows(s *source) (rows [][]string, err error) {
	lines := bufio.NewScanner(textio.DecodeLines(s.stream))
	for lines.Scan() {
		if line := strings.TrimSpace(lines.Text()); line != "" {
			rows = append(rows, strings.Split(line, "\t"))
		}
	}
	return rows, lines.Err()
}

// tabbedColumn returns nil unless every row has that column.
func tabbedColumn(rows [][]string, column int) []string {
	cells := make([]string, len(rows))
	for i, row := range rows {
		if column >= len(row) {
			return nil
		}
		cells[i] = row[column]
	}
	return cells
}
