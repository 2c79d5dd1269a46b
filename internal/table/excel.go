package table

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/polyad-go/polyad/internal/memory"
	"github.com/polyad-go/polyad/internal/pool"
)

// maxUnzipped bounds a workbook's XML, which takes many times its size in memory.
const maxUnzipped = 1 << 30

// survive turns a decoding library's panic on a damaged file into an error.
func survive(format Format, err *error) {
	if problem := recover(); problem != nil {
		*err = fmt.Errorf("the %s file is damaged: %v", format, problem)
	}
}

func (t *Table) openExcel(r io.Reader) (_ source, err error) {
	defer survive(Excel, &err)
	whole, err := checkedWhole(r, checkWorkbook)
	if err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(whole, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err != nil {
		return nil, fmt.Errorf("this is not a readable Excel workbook: %w", err)
	}
	defer book.Close()
	sheet, cells, err := chooseSheet(book, t.options.Sheet)
	if err != nil {
		return nil, err
	}
	if book.SheetCount > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("sheet %q of %d", sheet, book.SheetCount))
	}
	rows, err := sheetRows(book, sheet, cells)
	return &sheetSource{rows}, err
}

// A sheetSource yields a sheet as one batch.
type sheetSource struct{ rows sheetBatch }

func (s *sheetSource) next(*[]byte) (batch, error) {
	rows := s.rows
	if s.rows = nil; rows == nil {
		return nil, io.EOF
	}
	return rows, nil
}

func (*sheetSource) mostRows(int, *pool.Pool) int { return 0 }

type sheetBatch []Row

func (b sheetBatch) rows(yield func(Row, error) bool) {
	for _, row := range b {
		if extent(row.Cells) > 0 && !yield(row, nil) {
			return
		}
	}
}

func (b sheetBatch) gather(g *gatherer) error {
	for _, row := range b {
		if err := g.add(row); err != nil {
			return err
		}
	}
	return nil
}

func (b sheetBatch) mostRows(int) int { return len(b) }

// chooseSheet reads the sheet asked for, or else the first visible one that
// has more than one column, which passes over a cover sheet.
func chooseSheet(book *excelize.File, wanted string) (string, [][]string, error) {
	sheets := book.GetSheetList()
	at := slices.IndexFunc(sheets, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(wanted)) })
	if number, err := strconv.Atoi(wanted); at < 0 && err == nil {
		at = number - 1
	}
	if wanted == "" {
		for _, sheet := range sheets {
			visible, _ := book.GetSheetVisible(sheet) // fails only for a name that is not listed
			cells, err := book.GetRows(sheet)
			if visible && err == nil && slices.ContainsFunc(cells, func(row []string) bool { return len(row) > 1 }) {
				return sheet, cells, nil
			}
		}
		at = 0
	}
	if at < 0 || at >= len(sheets) {
		return "", nil, fmt.Errorf("there is no sheet %q: --sheet can be %s", wanted, List(sheets))
	}
	cells, err := book.GetRows(sheets[at])
	return sheets[at], cells, err
}

// sheetRows turns raw cells into rows of one width. Dates are spelled out, and
// a label merged down several rows stands in each.
func sheetRows(book *excelize.File, sheet string, cells [][]string) ([]Row, error) {
	width := 0
	for _, row := range cells {
		width = max(width, len(row))
	}
	if err := memory.Check("the sheet", 16*float64(width)*float64(len(cells))); err != nil {
		return nil, err
	}
	props, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	dates := dateSpeller{book, sheet, props.Date1904 != nil && *props.Date1904, map[int]bool{}}
	rows := make([]Row, len(cells))
	for i, raw := range cells {
		rows[i] = Row{i + 1, make([]string, width)}
		for j, cell := range raw {
			if rows[i].Cells[j], err = dates.spell(strings.TrimSpace(cell), i, j); err != nil {
				return nil, err
			}
		}
	}
	merged, err := book.GetMergeCells(sheet, true)
	for _, area := range merged {
		left, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		right, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		for i := top; i > 0 && i < min(bottom, len(rows)) && left == right && left <= width; i++ {
			rows[i].Cells[left-1] = rows[top-1].Cells[left-1]
		}
	}
	return rows, err
}

// A dateSpeller knows dates, which Excel stores as numbers, by their format.
type dateSpeller struct {
	book     *excelize.File
	sheet    string
	from1904 bool
	isDate   map[int]bool // by style
}

// literals matches the parts of a number format that are shown as they stand.
var literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func (d dateSpeller) spell(cell string, row, column int) (string, error) {
	days, _, ok := plainNumber(cell)
	if !ok || days < 0 {
		return cell, nil
	}
	name, err := excelize.CoordinatesToCellName(column+1, row+1)
	if err != nil {
		return "", err
	}
	id, err := d.book.GetCellStyle(d.sheet, name)
	if err != nil {
		return "", err
	}
	if _, known := d.isDate[id]; !known {
		style, err := d.book.GetStyle(id)
		d.isDate[id] = err == nil && showsDate(style)
	}
	if !d.isDate[id] {
		return cell, nil
	}
	whole, fraction := math.Modf(days)
	t, err := excelize.ExcelDateToTime(whole, d.from1904)
	t = t.Add(time.Duration(math.Round(fraction*secondsPerDay)) * time.Second)
	if whole == 0 {
		return t.Format(time.TimeOnly), err
	}
	return string(appendTime(nil, t)), err
}

// showsDate follows the built-in formats of ECMA-376 part 1, section 18.8.30.
func showsDate(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		return strings.ContainsAny(literals.ReplaceAllString(*style.CustomNumFmt, ""), "ymdhsYMDHS")
	}
	id := style.NumFmt
	return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
}

// appendTime spells a time in UTC with a space before the clock, and no clock at
// midnight. The layout that it starts from is several times faster than any other.
func appendTime(text []byte, t time.Time) []byte {
	start := len(text)
	text = bytes.TrimSuffix(t.UTC().AppendFormat(text, time.RFC3339Nano), []byte("Z"))
	text[start+bytes.IndexByte(text[start:], 'T')] = ' '
	return bytes.TrimSuffix(text, []byte(" 00:00:00"))
}
