package table

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

func (t *Table) openExcel(r io.Reader) (_ source, err error) {
	defer survive(Excel, &err)
	whole, err := wholeOf(r)
	if err != nil {
		return nil, err
	}
	book, err := openWorkbook(whole)
	if err != nil {
		return nil, fmt.Errorf("this is not a readable Excel workbook: %w", err)
	}
	sheets, err := book.candidates(t.options.Sheet)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(book.readStrings(), book.readStyles()); err != nil {
		return nil, err
	}
	// The first sheet with several columns is the table, which passes over a cover sheet.
	var chosen int
	var rows heldRows
	for _, sheet := range sheets {
		own, err := book.readSheet(sheet, t.meansMissing)
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", book.Sheets[sheet].Name, err)
		}
		isTable := len(own) > 0 && len(own[0].Cells) > 1
		if isTable || len(rows) == 0 {
			chosen, rows = sheet, own
		}
		if isTable {
			break
		}
	}
	if len(book.Sheets) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("sheet %q of %d", book.Sheets[chosen].Name, len(book.Sheets)))
	}
	return &heldSource{rows}, nil
}

// candidates returns the sheet asked for by name or number, or else the visible ones.
func (w *workbook) candidates(wanted string) (sheets []int, err error) {
	var names []string
	for k, sheet := range w.Sheets {
		names = append(names, sheet.Name)
		isVisible := sheet.State == "" || sheet.State == "visible"
		if wanted == "" && isVisible || strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(wanted)) {
			sheets = append(sheets, k)
		}
	}
	if sheets != nil {
		return sheets, nil
	}
	if number, _ := strconv.Atoi(cmp.Or(wanted, "1")); number >= 1 && number <= len(names) {
		return []int{number - 1}, nil
	}
	return nil, fmt.Errorf("there is no sheet %q: `sheet` can be %s", wanted, List(names))
}

// A sheetReader collects the rows of a sheet from its XML.
type sheetReader struct {
	*workbook
	meansMissing func(cell string) bool

	rows   heldRows
	merged []string // areas, such as A2:A5
	held   memory.Growth
	// formulas lists the cells that have one, and computed says that some value is not 0.
	formulas []cellPlace
	computed bool

	// The cell that is being read. Its line and column count from 1.
	line, column int
	storedAs     string
	style        int
	hasFormula   bool
	text         cellText
}

type cellPlace struct{ row, column int }

// heldCellBytes is the memory for a cell's text and value, with room to grow.
const heldCellBytes = 64

// readSheet returns the rows that are not blank, all of one length.
func (w *workbook) readSheet(sheet int, meansMissing func(cell string) bool) (heldRows, error) {
	s := &sheetReader{workbook: w, meansMissing: meansMissing}
	if err := w.stream(w.part(func(l link) bool { return l.ID == w.Sheets[sheet].Link }), s.see); err != nil {
		return nil, err
	}
	// XlsxWriter stores 0 for each formula, and asks the spreadsheet to compute them.
	if w.Calculation.OnLoad && !s.computed {
		for _, at := range s.formulas {
			row := s.rows[at.row]
			row.Cells[at.column], row.values[at.column] = formulaCell(row.Line, at.column+1)
		}
	}
	width := 0
	for _, row := range s.rows {
		width = max(width, len(row.Cells))
	}
	if err := memory.Check("the sheet", heldCellBytes*float64(width)*float64(len(s.rows))); err != nil {
		return nil, err
	}
	for i := range s.rows {
		s.rows[i].widen(width)
	}
	s.fillMerged()
	return s.rows, nil
}

func (s *sheetReader) see(token xml.Token) (err error) {
	s.text.see(token)
	switch token := token.(type) {
	case xml.StartElement:
		return s.start(token)
	case xml.EndElement:
		if token.Name.Local == "c" {
			return s.addCell()
		}
	}
	return nil
}

// start takes the attributes of an element. A row or cell with no reference is the next.
func (s *sheetReader) start(element xml.StartElement) (err error) {
	attribute := func(name string) string {
		for _, a := range element.Attr {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	switch element.Name.Local {
	case "row":
		line, _ := strconv.Atoi(attribute("r"))
		s.line = max(line, s.line+1)
		s.column = 0
	case "c":
		s.column++
		if name := attribute("r"); name != "" {
			s.column, _, err = excelize.CellNameToCoordinates(name)
		}
		s.storedAs = attribute("t")
		s.style, _ = strconv.Atoi(cmp.Or(attribute("s"), "0"))
		s.hasFormula = false
	case "f":
		s.hasFormula = true
	case "mergeCell":
		s.merged = append(s.merged, attribute("ref"))
	}
	return err
}

func (s *sheetReader) addCell() error {
	cell, v, err := s.cell(s.text.take())
	if cell == "" || err != nil {
		return err
	}
	if len(s.rows) == 0 || s.rows[len(s.rows)-1].Line != s.line {
		s.rows = append(s.rows, Row{Line: s.line})
	}
	row := &s.rows[len(s.rows)-1]
	if err := s.held.Add("the sheet", heldCellBytes*float64(max(1, s.column-len(row.Cells)))); err != nil {
		return err
	}
	row.widen(s.column)
	row.Cells[s.column-1], row.values[s.column-1] = cell, v
	if s.hasFormula {
		s.formulas = append(s.formulas, cellPlace{len(s.rows) - 1, s.column - 1})
		s.computed = s.computed || v.kind == Text || v.number != 0
	}
	return nil
}

// cell returns the text and value of what a cell stores (section 18.18.11).
func (s *sheetReader) cell(stored string) (string, value, error) {
	switch {
	case stored == "" && s.hasFormula && s.storedAs != "str":
		cell, v := formulaCell(s.line, s.column)
		return cell, v, nil
	case stored == "":
		return "", value{}, nil
	}
	number, isNumber := textio.Float(stored)
	switch s.storedAs {
	case "s":
		if !isNumber || number < 0 || number >= float64(len(s.strings)) {
			return "", value{}, fmt.Errorf("line %d refers to a text that the workbook lacks", s.line)
		}
		return s.strings[int(number)], value{}, nil
	case "b":
		return string(appendBoolean(nil, number != 0)), value{number: number, kind: Boolean}, nil
	case "e":
		if !IsMissing(stored) && !s.meansMissing(stored) {
			return "the error " + stored + " in " + cellName(s.line, s.column), value{kind: failure}, nil
		}
	case "d":
		if t, ok := parseAny([]string{"2006-01-02T15:04:05", time.RFC3339, time.DateOnly}, stored); ok {
			return string(appendTime(nil, t)), value{number: float64(t.Unix()), kind: Timestamp}, nil
		}
	case "", "n":
		if isNumber {
			cell, v := s.numberCell(number)
			return cell, v, nil
		}
	}
	return stored, value{}, nil
}

func formulaCell(line, column int) (string, value) {
	return "the formula in " + cellName(line, column), value{kind: formula}
}

func cellName(line, column int) string {
	name, _ := excelize.CoordinatesToCellName(column, line) // only a damaged file has no such cell
	return name
}

// numberCell reads a number by its style. Times count days, and are good to a millisecond.
func (s *sheetReader) numberCell(number float64) (string, value) {
	const lastDay = 2958465 // 31 December 9999
	kind := Float
	if s.style >= 0 && s.style < len(s.styles) {
		kind = s.styles[s.style]
	}
	if kind == Float || math.Abs(number) > lastDay || kind == Timestamp && number < 0 {
		return string(appendNumber(nil, number)), value{number: number, kind: Float}
	}
	milliseconds := math.Round(number * secondsPerDay * 1e3)
	if kind == Timestamp && number < 1 {
		kind = TimeOfDay
	}
	if kind != Timestamp {
		return string(appendClock(nil, milliseconds/1e3)), value{number: milliseconds / 1e3, kind: kind}
	}
	origin := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if s.Properties.From1904 {
		origin = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if number < 60 { // Excel counts a 29 February 1900, which there was not
		origin = origin.AddDate(0, 0, 1)
	}
	t := time.UnixMilli(origin.UnixMilli() + int64(milliseconds))
	return string(appendTime(nil, t)), value{number: float64(t.UnixMilli()) / 1e3, kind: Timestamp}
}

// fillMerged repeats a cell that is merged down several rows in each.
func (s *sheetReader) fillMerged() {
	for _, area := range s.merged {
		first, last, _ := strings.Cut(area, ":")
		left, top, _ := excelize.CellNameToCoordinates(first) // an area that makes no sense fills nothing
		right, bottom, _ := excelize.CellNameToCoordinates(last)
		at, found := slices.BinarySearchFunc(s.rows, top, func(r Row, line int) int { return r.Line - line })
		if !found || left != right || left < 1 || left > len(s.rows[at].Cells) {
			continue
		}
		cell, v := s.rows[at].Cells[left-1], s.rows[at].values[left-1]
		v.repeated = true
		for _, row := range s.rows[at+1:] {
			if row.Line > bottom {
				break
			}
			row.Cells[left-1], row.values[left-1] = cell, v
		}
	}
}
