package tensorio_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/tensorio"
)

// An endless stream repeats its text.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(b []byte) (int, error) {
	n := copy(b, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAStreamOfLinesWithNoDataIsRefused(t *testing.T) {
	const header = "first column,second column\n"
	blanks := strings.Repeat(strings.Repeat(" ", 63)+"\n", 1000)
	for name, c := range map[string]struct{ start, repeated string }{
		"comments in a header":    {"tensor\n", "# " + blanks},
		"comments among entries":  {"1 1 1\n", "2 2 2\n% a comment\n" + blanks},
		"nothing but blank lines": {"", blanks},
		"blank rows":              {"a,b\n1,2\n", "3,4\n,\n" + blanks},
		"padded entries":          {"1 1 1\n", "2 2 2" + strings.Repeat(" ", 60000) + "\n"},
		"padded cells":            {"a,b\n1,2\n", "3,4" + strings.Repeat(" ", 60000) + "\n"},
		"headers":                 {header + "1,2\n", strings.Repeat(header, 1000)},
	} {
		o := tensorio.Options{Stdin: io.MultiReader(strings.NewReader(c.start), &endless{text: c.repeated})}
		if name == "headers" {
			o.Header = tensorio.Yes
		}
		if _, err := tensorio.Load("-", o); err == nil || !strings.Contains(err.Error(), "lines with no data") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhatFollowsAnArrayIsNotReadForEver(t *testing.T) {
	array := bytesOf(t, saved(t, "x.npy", everyKind(t, 2, 3)[0], tensorio.WriteOptions{}))
	o := tensorio.Options{Stdin: io.MultiReader(bytes.NewReader(array), &endless{text: strings.Repeat("x", 1<<16)})}
	if _, err := tensorio.Read("-", o); err != nil {
		t.Error(err)
	}
}
