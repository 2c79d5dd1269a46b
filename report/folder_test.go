package report_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/report"
)

func TestFiguresReplaceOnlyTheirOwnKind(t *testing.T) {
	folder := t.TempDir()
	save := func(format report.Format, names ...string) error {
		var blocks []report.Block
		for _, name := range names {
			blocks = append(blocks, &report.Figure{Name: name, Panels: panels(1)[2:]})
		}
		return (&report.Page{Sections: []report.Section{{Blocks: blocks}}}).SaveFigures(folder, format)
	}
	holds := func(want ...string) {
		t.Helper()
		var got []string
		for _, path := range testkit.Must(filepath.Glob(filepath.Join(folder, "[^.]*"))) {
			got = append(got, filepath.Base(path))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the folder holds %v, want %v", got, want)
		}
	}
	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "mine.svg"), nil, 0o666))
	testkit.NoError(t, save(report.PDF, "a", "b"))
	testkit.NoError(t, save(report.SVG, "a", "b"))
	holds("01-a.pdf", "01-a.svg", "02-b.pdf", "02-b.svg", "mine.svg")
	testkit.NoError(t, report.CheckFigures(folder, report.SVG, 0))
	testkit.NoError(t, save(report.SVG, "c"))
	holds("01-c.svg", "mine.svg")

	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "01-c.svg"), []byte("retouched"), 0o666))
	testkit.WantError(t, report.CheckFigures(folder, report.SVG, 0), "01-c.svg")
	testkit.WantError(t, save(report.SVG, "c"), "01-c.svg")
}
