package canvas

import (
	"image/color"
	"math"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

var fonts = sync.OnceValue(func() *font.Cache { return font.NewCache(liberation.Collection()) })

// Text returns the style of black sans-serif text of a size, aligned so.
func Text(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: color.Black, XAlign: x, YAlign: y,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: typesetter{text.Plain{Fonts: fonts()}},
	}
}

// longest is more characters than any figure has room for.
const longest = 160

// Fit returns a label as one line of printable text that is at most so wide. It
// cuts from the middle, since long names often differ only at their ends.
func Fit(label string, size, room vg.Length) string {
	runes := []rune(norm.NFC.String(strings.Join(strings.FieldsFunc(label, unprintable), " ")))
	style := Text(size, 0, 0)
	if len(runes) <= longest && style.Width(string(runes)) <= room {
		return string(runes)
	}
	for keep := min(len(runes)-1, longest, int(4*room/size)); keep > 0; keep-- {
		cut := string(runes[:keep-keep/3]) + "…" + string(runes[len(runes)-keep/3:])
		if style.Width(cut) <= room {
			return cut
		}
	}
	return ""
}

// unprintable reports spaces, and the characters that XML forbids.
func unprintable(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF
}

// typesetter leaves room for the glyphs that another font will supply.
type typesetter struct{ text.Plain }

func (t typesetter) Box(line string, f font.Font) (w, height, depth vg.Length) {
	w, height, depth = t.Plain.Box(line, f)
	face := t.Fonts.Lookup(f, f.Size)
	for _, r := range line {
		if r > unicode.MaxASCII && !covers(face, r) {
			w += guessWidth(r)*f.Size - face.Width(string(r))
		}
	}
	return w, height, depth
}

func (t typesetter) Draw(c vg.Canvas, line string, style text.Style, at vg.Point) {
	sin, cos := math.Sincos(style.Rotation)
	shift := vg.Length(style.XAlign) * style.Width(line)
	style.XAlign = text.XLeft
	t.Plain.Draw(c, line, style, at.Add(vg.Point{X: shift * vg.Length(cos), Y: shift * vg.Length(sin)}))
}

func covers(face font.Face, r rune) bool {
	glyph, err := face.Face.GlyphIndex(nil, r)
	return err == nil && glyph != 0
}

// guessWidth returns a generous width in ems. It does not ask the installed
// fonts, so that a page is the same wherever it is made.
func guessWidth(r rune) vg.Length {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 1
	}
	return 0.68
}
