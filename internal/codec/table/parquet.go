package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const maxParquetRows = math.MaxInt32

// A ParquetPart is one of the files of a table.
type ParquetPart struct {
	// Name is for messages. It is empty if the file is the whole table.
	Name string
	File *io.SectionReader
	// Keys and Values are the partition that the file's folders name, as in year=2024.
	// An empty value is missing.
	Keys, Values []string
}

// OpenParquet opens files with the same columns as one table.
func OpenParquet(parts []ParquetPart, o Options) (*Table, error) {
	files := make([]*parquetFile, len(parts))
	rows := int64(0)
	for k, p := range parts {
		var err error
		files[k], err = openParquetFile(p)
		if err == nil && k > 0 {
			err = files[k].follow(files[0])
		}
		if err != nil {
			return nil, p.describe(err)
		}
		for _, group := range files[k].opened.RowGroups() {
			if group.NumRows() < 0 || group.NumRows() > maxParquetRows*int64(o.Group.Size())-rows {
				return nil, p.describe(errParquetDamaged)
			}
			rows += group.NumRows()
		}
	}
	f := new(frame)
	for id, c := range files[0].columns {
		f.columns = append(f.columns, frameColumn{name: c.name, kind: c.Type, zone: c.Zone, id: id})
	}
	given := append(files[0].pandas.markIndex(f, int(rows)), addPartitions(f, parts)...)
	stored, next := len(files[0].columns), 0
	for k, file := range files {
		for group := range file.opened.RowGroups() {
			first, n := next, int(file.opened.RowGroups()[group].NumRows())
			next += n
			switch reader := readerOf(o.Group, first, int(rows)); {
			case reader < o.Group.Rank():
				f.before += n
				continue
			case reader > o.Group.Rank():
				f.after += n
				continue
			}
			f.addPart(n, func(id int, use func(Run) error) error {
				if id >= stored {
					return use(given[id-stored](k, first, n))
				}
				return file.describe(file.read(group, file.columns[id], use))
			})
		}
	}
	return f.open(o)
}

func (p ParquetPart) describe(err error) error {
	if err == nil || p.Name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.Name, err)
}

// A givenColumn is one that no file stores. It returns some rows of the table, which
// lie in that file.
type givenColumn func(file, first, rows int) Run

// addPartitions adds the columns that the folders name, unless the files hold them
// too. As in Arrow, those with only whole numbers are integers.
func addPartitions(f *frame, parts []ParquetPart) (given []givenColumn) {
	for k, key := range parts[0].Keys {
		if slices.ContainsFunc(f.columns, func(c frameColumn) bool { return c.name == key }) {
			continue
		}
		texts, numbers := &Vector{Type: Text}, &Vector{Type: Integer}
		v := numbers
		for _, p := range parts {
			n, err := strconv.ParseInt(p.Values[k], 10, 64)
			if p.Values[k] != "" && (err != nil || hasLeadingZero(p.Values[k])) {
				v = texts
			}
			texts.Texts = append(texts.Texts, p.Values[k])
			numbers.Ints = append(numbers.Ints, n)
		}
		f.columns = append(f.columns, frameColumn{name: key, kind: v.Type, role: partitionRole, id: len(f.columns)})
		given = append(given, func(file, _, rows int) Run {
			if parts[file].Values[k] == "" {
				file = -1
			}
			return Run{v, slices.Repeat([]int32{int32(file)}, rows)}
		})
	}
	return given
}

type parquetFile struct {
	ParquetPart
	opened  *parquet.File
	columns []parquetColumn
	pandas  pandasMetadata
}

func openParquetFile(p ParquetPart) (_ *parquetFile, err error) {
	defer survive(Parquet, &err)
	if err := checkFooter(p.File); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(p.File, p.File.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("this is not a readable Parquet file: %w", err)
	}
	f := &parquetFile{ParquetPart: p, opened: file}
	f.pandas, err = readPandasMetadata(file)
	if err != nil {
		return nil, err
	}
	fields, err := readArrowSchema(file)
	if err != nil {
		return nil, err
	}
	f.pandas.addZones(fields)
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool {
		return e.NumChildren.V > 0
	})
	for k, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		leaf.Path = path
		c, err := newParquetColumn(leaf, &elements[k], fields[strings.Join(path, ".")])
		if err != nil {
			return nil, fmt.Errorf("column %.40q: %w", c.name, err)
		}
		// The leaves of a map or of a list of records are one column.
		if last := len(f.columns) - 1; c.Type != nested || last < 0 || f.columns[last].name != c.name {
			f.columns = append(f.columns, c)
		}
	}
	return f, nil
}

// follow puts the columns in the order of another file's, which must have the same.
func (f *parquetFile) follow(first *parquetFile) error {
	if !slices.Equal(f.Keys, first.Keys) {
		return fmt.Errorf("its folders name %s, unlike those of %s", List(f.Keys), first.Name)
	}
	if len(f.columns) != len(first.columns) {
		return fmt.Errorf("it has %d columns, but %s has %d", len(f.columns), first.Name, len(first.columns))
	}
	for id, theirs := range first.columns {
		at := slices.IndexFunc(f.columns[id:], func(c parquetColumn) bool { return c.name == theirs.name })
		if at < 0 {
			return fmt.Errorf("it lacks the column %.40q, which %s has", theirs.name, first.Name)
		}
		f.columns[id], f.columns[id+at] = f.columns[id+at], f.columns[id]
	}
	return nil
}

// read hands over each page of a column in a group of rows.
func (f *parquetFile) read(group int, c parquetColumn, use func(Run) error) (err error) {
	defer survive(Parquet, &err)
	if c.constant != nil {
		return use(Run{c.constant, make([]int32, f.opened.RowGroups()[group].NumRows())})
	}
	if err := checkPages(f.File, &f.opened.Metadata().RowGroups[group].Columns[c.place].MetaData); err != nil {
		return err
	}
	pages := f.opened.RowGroups()[group].ColumnChunks()[c.place].Pages()
	defer pages.Close()
	decoder := pageDecoder{column: c}
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w (%v)", errParquetDamaged, err) //nolint:errorlint // its EOF is not the file's
		}
		if page.NumValues() > 0 {
			err = use(decoder.decode(page))
		}
		parquet.Release(page)
		if err != nil {
			return err
		}
	}
}

// A pageDecoder turns the pages of one column of a group into runs.
type pageDecoder struct {
	column     parquetColumn
	dictionary *Vector
	codes      []int32
}

func (d *pageDecoder) decode(page parquet.Page) Run {
	var r Run
	data, stored := page.Data(), int(page.NumValues()-page.NumNulls())
	if dictionary := page.Dictionary(); dictionary == nil {
		r.Vector = d.column.vector(data, stored)
		r.Ordered = false // these are rows, not categories
	} else {
		if d.dictionary == nil {
			d.dictionary = d.column.vector(dictionary.Page().Data(), dictionary.Len())
		}
		r = Run{d.dictionary, data.Int32()[:stored]}
	}
	if page.NumNulls() == 0 {
		return r
	}
	// A page stores only the cells that are there, and a level for every row.
	d.codes = d.codes[:0]
	next := int32(0)
	for _, level := range page.DefinitionLevels() {
		code := int32(-1)
		if int(level) == d.column.definedLevel {
			code = next
			if r.Codes != nil {
				code = r.Codes[next]
			}
			next++
		}
		d.codes = append(d.codes, code)
	}
	return Run{r.Vector, d.codes}
}
