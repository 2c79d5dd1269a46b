package report

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/canvas"
)

// A Figure is a grid of panels, seven inches wide: two columns of a journal.
type Figure struct {
	// Name goes into the name of the figure's file.
	Name    string
	Caption string
	// Panels fills the grid row by row. A nil one leaves its place empty.
	Panels []Panel
	// Columns is the number of panels in a row: by default, up to three.
	Columns int
	// RowHeight, in inches, replaces the height that each row's panels ask for.
	RowHeight float64
}

// A Panel is one plot: a [Lines], [Bars], [Scatter], [HeatMap], [Contours] or [Scalp].
type Panel interface {
	check() error
	height(width vg.Length) vg.Length
	draw(c draw.Canvas)
}

// A Format is a kind of picture file.
type Format string

// The formats. PNG has 300 dots an inch.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

var writers = map[Format]func(canvas.Drawing, io.Writer) error{
	SVG: canvas.Drawing.SVG, PNG: canvas.Drawing.PNG, PDF: canvas.Drawing.PDF,
}

const (
	figureWidth = 7 * vg.Inch
	gutter      = 6 // points on each side of a panel
	maxColumns  = 6
)

// Save writes the figure to a file, in the format that its extension names.
func (f Figure) Save(path string) error {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	return atomicfile.Write(path, func(w io.Writer) error { return f.Write(w, format) })
}

// Write writes the figure without its caption. For PNG and PDF, characters
// beyond Latin, Greek and Cyrillic need a font that is installed.
func (f Figure) Write(w io.Writer, format Format) (err error) {
	defer pool.Recover(&err)
	write, ok := writers[format]
	if !ok {
		return fmt.Errorf("there is no picture format %q: use svg, png or pdf", format)
	}
	if err := f.check(); err != nil {
		return fmt.Errorf("figure %q: %w", f.Name, err)
	}
	return write(f.drawing(), w)
}

func (f Figure) check() error {
	if !slices.ContainsFunc(f.Panels, func(p Panel) bool { return p != nil }) {
		return errors.New("it has no panels")
	}
	if f.Columns < 0 || f.Columns > maxColumns {
		return fmt.Errorf("a row holds up to %d panels, not %d", maxColumns, f.Columns)
	}
	if h := f.RowHeight; h != 0 && !(1 <= h && h <= 10) {
		return fmt.Errorf("a row is 1 to 10 inches high, not %g", h)
	}
	for k, panel := range f.Panels {
		if panel == nil {
			continue
		}
		if err := panel.check(); err != nil {
			return fmt.Errorf("panel %d: %w", k+1, err)
		}
	}
	return nil
}

func (f Figure) drawing() canvas.Drawing {
	columns := cmp.Or(f.Columns, columnsFor(len(f.Panels)))
	width := figureWidth / vg.Length(columns)
	rows := slices.Collect(slices.Chunk(f.Panels, columns))
	heights := make([]vg.Length, len(rows))
	total := vg.Length(0)
	for k, row := range rows {
		for _, panel := range row {
			if panel != nil {
				heights[k] = max(heights[k], vg.Length(int(panel.height(width-2*gutter)))+2*gutter)
			}
		}
		heights[k] = cmp.Or(vg.Length(f.RowHeight)*vg.Inch, heights[k])
		total += heights[k]
	}
	return canvas.Drawing{Width: figureWidth, Height: total, Paint: func(c draw.Canvas) {
		fill(c, color.White, c.Path())
		top := c.Max.Y
		for k, row := range rows {
			for column, panel := range row {
				left := vg.Length(column) * width
				if panel != nil {
					panel.draw(part(c, left+gutter, top-heights[k]+gutter, left+width-gutter, top-gutter))
				}
			}
			top -= heights[k]
		}
	}}
}

// columnsFor returns the number of columns that leaves no lone panel in a row.
func columnsFor(panels int) int {
	if panels == 4 {
		return 2
	}
	return min(panels, 3)
}

// usualHeight is the height of a panel whose content does not ask for one.
func usualHeight(width vg.Length) vg.Length { return min(max(0.72*width, 84), 170) }
