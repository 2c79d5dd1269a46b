package tensorio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
)

// modelFiles returns a CSV file for each sheet.
func modelFiles(m *model.Model) (files []atomicfile.File) {
	for _, sheet := range modelSheets(m) {
		files = append(files, atomicfile.File{
			Name: sheet.Name + ".csv",
			Fill: func(w io.Writer) error { return table.Write(w, table.CSV, sheet) },
		})
	}
	return files
}

// modelFileNames lists the files of such a model, as far as the outline tells.
func modelFileNames(m ModelOutline) []string {
	return csvNames(slices.Concat(fixedSheetNames(m.Kind, m.fibreSteps()), modeSheetNames(m)))
}

// earlierModelFiles lists the files of the model in a folder, if it holds one.
func earlierModelFiles(folder string) []string {
	read := folderSheets(folder)
	modes := read.modes()
	if modes == nil {
		return nil
	}
	sheets := append(modes.text("sheet"), modesName)
	var m model.Model
	if steps, err := read.settings(&m); err == nil {
		sheets = append(sheets, fixedSheetNames(m.Kind, steps)...)
	}
	return csvNames(sheets)
}

func csvNames(sheets []string) (names []string) {
	for _, sheet := range sheets {
		if sheet != "" {
			names = append(names, filepath.Base(sheet)+".csv")
		}
	}
	return names
}

// readModelFolder returns nil unless the folder holds a model.
func readModelFolder(folder string) (*contents, error) { return folderSheets(folder).contents() }

func folderSheets(folder string) sheetReader {
	return func(name string) (*savedSheet, error) {
		f, err := os.OpenInRoot(folder, filepath.Base(name)+".csv")
		if err != nil {
			return nil, fmt.Errorf("%s.csv: %w", name, errors.Unwrap(err))
		}
		defer f.Close()
		return readSheet(f, name+".csv", table.Options{Format: table.CSV})
	}
}
