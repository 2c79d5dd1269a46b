package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// maxUnzipped bounds a workbook's XML, which takes many times its size in memory.
const maxUnzipped = 1 << 30

func (t *Table) openExcel(r io.Reader) (_ source, err error) {
	defer survive(Excel, &err)
	whole, err := wholeOf(r)
	if err != nil {
		return nil, err
	}
	merges, err := surveyWorkbook(whole)
	if err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(
		whole, excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped},
	)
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
	if err == nil && merges { // asking has the library load the sheet again, as does a cell's style
		err = fillMerged(book, sheet, rows)
	}
	return &sheetSource{rows}, err
}

// A sheetSource yields a sheet as one batch.
type sheetSource struct{ rows sheetBatch }

func (s *sheetSource) next(*[]byte) (batch, error) {
	rows := s.rows
	s.rows = nil
	if rows == nil {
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
	at := slices.IndexFunc(
		sheets, func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), strings.TrimSpace(wanted)) },
	)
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
		return "", nil, fmt.Errorf("there is no sheet %q: `sheet` can be %s", wanted, List(sheets))
	}
	cells, err := book.GetRows(sheets[at])
	return sheets[at], cells, err
}

// sheetRows turns raw cells into rows of one width. Dates are spelled out.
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
	dates := dateSpeller{book, sheet, props.Date1904 != nil && *props.Date1904, dateStyles(book)}
	rows := make([]Row, len(cells))
	for i, raw := range cells {
		rows[i] = Row{i + 1, make([]string, width)}
		for j, cell := range raw {
			rows[i].Cells[j], err = dates.spell(strings.TrimSpace(cell), i, j)
			if err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// fillMerged puts a label that is merged down several rows in each.
func fillMerged(book *excelize.File, sheet string, rows []Row) error {
	merged, err := book.GetMergeCells(sheet, true)
	for _, area := range merged {
		left, top, _ := excelize.CellNameToCoordinates(area.GetStartAxis())
		right, bottom, _ := excelize.CellNameToCoordinates(area.GetEndAxis())
		for i := top; i > 0 && i < min(bottom, len(rows)) && left == right && left <= len(rows[i].Cells); i++ {
			rows[i].Cells[left-1] = rows[top-1].Cells[left-1]
		}
	}
	return err
}
