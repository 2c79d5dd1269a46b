package canvas_test

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/codec/canvas"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func writing(line string) canvas.Drawing {
	return canvas.Drawing{Width: 200, Height: 20, Paint: func(c draw.Canvas) {
		c.FillText(canvas.Text(10, text.XLeft, text.YBottom), vg.Point{X: 2, Y: 4}, canvas.Fit(line, 10, 190))
	}}
}

func TestFit(t *testing.T) {
	for label, want := range map[string]string{
		"a\x00\n b\uffff": "a b",
		"e\u0301\xff":     "é\ufffd",
		"sample-" + strings.Repeat("x", 1e6) + "-17": "sample-x…-17",
		"東京都千代田区丸の内":                                 "東京都千…内",
	} {
		if got := canvas.Fit(label, 10, 66); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSVGKeepsMarkupAsText(t *testing.T) {
	const label = `</text><b>"&amp; 東京`
	var picture bytes.Buffer
	var parsed struct {
		Text string `xml:"g>text"`
	}
	if err := writing(label).SVG(&picture); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(picture.Bytes(), &parsed); err != nil || parsed.Text != label {
		t.Errorf("got %q and %v", parsed.Text, err)
	}
}

func TestPDFHoldsUnicodeTextAndRepeats(t *testing.T) {
	const label = `(Łódź) λ −1 Москва\`
	var first, second bytes.Buffer
	if err := writing(label).PDF(&first); err != nil {
		t.Fatal(err)
	}
	if err := writing(label).PDF(&second); err != nil || !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Errorf("a second PDF differs (%v)", err)
	}
	reader := exec.Command(testkit.Program(t, "pdftotext"), "-", "-")
	reader.Stdin = &first
	if got, err := reader.Output(); err != nil || strings.TrimSpace(string(got)) != label {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestOtherScriptsAreDrawnOrRefused(t *testing.T) {
	var pictures [2]bytes.Buffer
	for k, label := range []string{"東京", "大阪"} {
		if err := writing(label).PNG(&pictures[k]); err != nil {
			if !strings.Contains(err.Error(), label) {
				t.Error(err)
			}
			t.Skip("no Japanese font is installed")
		}
	}
	if bytes.Equal(pictures[0].Bytes(), pictures[1].Bytes()) {
		t.Error("two names give the same picture")
	}
	if config, err := png.DecodeConfig(&pictures[0]); err != nil || config.Width != 833 {
		t.Errorf("the picture is %d wide (%v), want 200 points at 300 dots an inch", config.Width, err)
	}
	const unassigned = "\U0003FFF0"
	err := writing(unassigned).PDF(new(bytes.Buffer))
	if err == nil || !strings.Contains(err.Error(), "no installed font") {
		t.Errorf("got %v for a character of no font", err)
	}
}
