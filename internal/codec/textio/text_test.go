package textio

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEveryLineEndBecomesALineFeed(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb\r\nc\rd":                      "a\nb\nc\nd",
		"\r\r\n\n\r":                        "\n\n\n\n",
		"\ufeffa\r\n":                       "a\n",
		"\xff\xfea\x00\r\x00\n\x00\xe9\x00": "a\né",
	} {
		for _, pace := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
			got, err := io.ReadAll(DecodeLines(pace(strings.NewReader(text))))
			if err != nil || string(got) != want {
				t.Errorf("%q gives %q (%v)", text, got, err)
			}
		}
	}
}
