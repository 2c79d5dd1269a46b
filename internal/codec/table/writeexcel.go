package table

import (
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// The size of a sheet.
const (
	excelRows    = excelize.TotalRows
	excelColumns = excelize.MaxColumns
)

func writeExcel(w io.Writer, sheets []Sheet) error {
	book := excelize.NewFile()
	defer book.Close()
	for i, name := range Names(sheets) {
		var err error
		if i == 0 {
			err = book.SetSheetName(book.GetSheetName(0), name)
		} else {
			_, err = book.NewSheet(name)
		}
		if err != nil {
			return err
		}
		stream, err := book.NewStreamWriter(name)
		if err != nil {
			return err
		}
		if err := writeSheet(stream, sheets[i]); err != nil {
			return err
		}
	}
	return book.Write(w)
}

// writeSheet stores text as strings, which Excel never takes for formulas.
func writeSheet(stream *excelize.StreamWriter, s Sheet) error {
	row, line := make([]any, len(s.Columns)), 0
	for i := s.firstRow(); i < s.Rows; i++ {
		for j, c := range s.Columns {
			if i < 0 || c.Text != nil {
				row[j] = c.text(i)
			} else if number := c.Number(i); !numbers.Finite(number) {
				row[j] = fmt.Sprint(number)
			} else {
				row[j] = number
			}
		}
		line++
		if err := stream.SetRow("A"+strconv.Itoa(line), row); err != nil {
			return err
		}
	}
	return stream.Flush()
}
