package tensorio

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var errNoCells = errors.New("there are no cells")

// WriteCells saves the cells with columns of results, which have a number for
// each. A table gives the cells as their own file did. A .tns or .npy file holds
// a single result.
func WriteCells(path string, cells *CellFile, results ...Column) (err error) {
	defer pool.Recover(&err)
	if cells == nil {
		return errNoCells
	}
	extension, packing := extensions(path)
	if extension != ".tns" && extension != ".npy" {
		sheet, err := resultSheet(cells.Len(), cells.labels, results)
		if err != nil {
			return err
		}
		return writeSheet(path, sheet)
	}
	if len(results) != 1 || len(results[0].Numbers) != cells.Len() {
		return fmt.Errorf("%s: this format holds one number for each cell; use .csv", path)
	}
	if extension == ".npy" {
		x, err := tensor.NewDense([]int{cells.Len()}, results[0].Numbers)
		if err != nil {
			return err
		}
		return Write(path, x, WriteOptions{})
	}
	var indices []table.Series
	for _, index := range cells.Index {
		if slices.Contains(index, tensor.Unseen) {
			return fmt.Errorf("%s: labels that the model lacks have no index; use .csv", path)
		}
		first := 1.0
		if cells.base == model.FromZero {
			first = 0
		}
		indices = append(indices, table.Series{Number: func(e int) float64 { return float64(index[e]) + first }})
	}
	sheet, err := resultSheet(cells.Len(), indices, results)
	if err != nil {
		return err
	}
	sheet.NoHeader = true
	out := output{path: path, compression: compressionNamed(packing)}
	return out.write(func(w io.Writer) error { return table.Write(w, table.Spaces, sheet) })
}

// CheckCellsOutput is [CheckOutput] for [WriteCells].
func CheckCellsOutput(path string, cells *CellFile, inputs ...string) error {
	if extension, _ := extensions(path); extension == ".tns" || extension == ".npy" {
		return atomicfile.Check(path, 8*float64(cells.Len()), inputs...)
	}
	return CheckTableOutput(path, cells.Len(), len(cells.labels)+1, inputs...)
}
