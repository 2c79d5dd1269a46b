package canvas

import (
	"fmt"
	"io"
	"log"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// em is the size at which text is shaped, large so that rounding does not show.
const em = 1024

// An outliner sets the text that our font cannot, as outlines from the fonts
// that are installed.
type outliner struct {
	vg.Canvas
	fonts *fontscan.FontMap
	err   error
}

func (o *outliner) FillString(face font.Face, at vg.Point, line string) {
	needsShaping := func(r rune) bool { return !covers(face, r) || unicode.Is(unicode.Hebrew, r) }
	if !strings.ContainsFunc(line, needsShaping) {
		o.Canvas.FillString(face, at, line)
	} else if o.err == nil {
		o.err = o.outline(face.Font.Size/em, at, line)
	}
}

func (o *outliner) outline(scale vg.Length, pen vg.Point, line string) error {
	if o.fonts == nil {
		o.fonts = fontscan.NewFontMap(log.New(io.Discard, "", 0))
		if err := o.fonts.UseSystemFonts(""); err != nil {
			return fmt.Errorf("finding a font for %q: %w", line, err)
		}
		o.fonts.SetQuery(fontscan.Query{Families: []string{"Liberation Sans", "Arial", fontscan.SansSerif}})
	}
	runes := []rune(line)
	length := func(v fixed.Int26_6) vg.Length { return scale * vg.Length(v) / 64 }
	for _, run := range o.shape(runes) {
		if run.Face == nil {
			return noFont(runes[run.Runes.Offset], line)
		}
		for _, glyph := range run.Glyphs {
			outline, ok := run.Face.GlyphDataOutline(glyph.GlyphID)
			if !ok || glyph.GlyphID == 0 {
				return noFont(runes[glyph.TextIndex()], line)
			}
			origin := pen.Add(vg.Point{X: length(glyph.XOffset), Y: length(glyph.YOffset)})
			o.Fill(glyphPath(outline.Segments, origin, scale*em/vg.Length(run.Face.Upem())))
			pen.X += length(glyph.Advance)
		}
	}
	return nil
}

func noFont(r rune, line string) error {
	return fmt.Errorf("no installed font has the character %#U of %q: install one, or save the figure as SVG", r, line)
}

// shape returns the runs of a line, each in one font, from left to right.
func (o *outliner) shape(runes []rune) []shaping.Output {
	var (
		segmenter shaping.Segmenter
		shaper    shaping.HarfbuzzShaper
		wrapper   shaping.LineWrapper
		runs      []shaping.Output
	)
	for _, input := range segmenter.Split(shaping.Input{Text: runes, RunEnd: len(runes), Size: fixed.I(em)}, o.fonts) {
		if input.Face == nil {
			return []shaping.Output{{Runes: shaping.Range{Offset: input.RunStart}}}
		}
		runs = append(runs, shaper.Shape(input))
	}
	lines, _ := wrapper.WrapParagraph(shaping.WrapConfig{}, math.MaxInt32>>7, runes, shaping.NewSliceIterator(runs))
	leftToRight := func(a, b shaping.Output) int { return int(a.VisualIndex - b.VisualIndex) }
	return slices.SortedFunc(slices.Values(lines[0]), leftToRight)
}

func glyphPath(segments []opentype.Segment, origin vg.Point, scale vg.Length) (path vg.Path) {
	for _, segment := range segments {
		var p [3]vg.Point
		for k, arg := range segment.Args {
			p[k] = origin.Add(vg.Point{X: vg.Length(arg.X), Y: vg.Length(arg.Y)}.Scale(scale))
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(p[0])
		case opentype.SegmentOpLineTo:
			path.Line(p[0])
		case opentype.SegmentOpQuadTo:
			path.QuadTo(p[0], p[1])
		case opentype.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
	}
	return path
}
