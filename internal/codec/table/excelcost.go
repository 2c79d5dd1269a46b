package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// elementCost is about the memory that the library takes for an XML element,
// and for each row or cell that a reference passes over.
const elementCost = 200

// surveyWorkbook refuses a workbook that would not fit in memory once opened, and
// reports whether it may have merged cells.
func surveyWorkbook(file *io.SectionReader) (merges bool, err error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return false, nil // the library says what is wrong
	}
	var unzipped, largest float64
	for _, f := range archive.File {
		unzipped += float64(f.UncompressedSize64)
	}
	if err := memory.Check("the workbook", float64(file.Size())+2*unzipped); err != nil || unzipped > maxUnzipped {
		return false, err
	}
	for _, f := range archive.File {
		if r, err := f.Open(); err == nil {
			elements, merged := countElements(bufio.NewReader(r))
			largest, merges = max(largest, elements), merges || merged
			_ = r.Close()
		}
	}
	return merges, memory.Check("the workbook", float64(file.Size())+2*unzipped+elementCost*largest)
}

// countElements counts the elements of XML, with the cells that a sheet leaves
// out before the last of each row, and the rows before its last.
func countElements(text *bufio.Reader) (elements float64, merges bool) {
	var column, rows float64
	for {
		tag, err := text.ReadSlice('<')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return elements + min(rows, excelRows), merges
		}
		if tag[0] == '/' {
			continue
		}
		merges = merges || bytes.Contains(tag, []byte("mergeCell"))
		next, row := reference(tag)
		if next > 0 && next <= column {
			column = 0
		}
		elements, rows = elements+max(1, min(next, excelColumns)-column), max(rows, row)
		if next > 0 || row > 0 {
			column = next
		}
	}
}

// reference returns the column and row of a tag's attribute r, as in r="B7".
func reference(tag []byte) (column, row float64) {
	_, value, _ := bytes.Cut(tag, []byte(" r="))
	for _, c := range value[min(1, len(value)):] {
		switch letter := c | 0x20; {
		case letter >= 'a' && letter <= 'z':
			column = 26*column + float64(letter-'a'+1)
		case c >= '0' && c <= '9':
			row = 10*row + float64(c-'0')
		case c != '$':
			return column, row
		}
	}
	return column, row
}
