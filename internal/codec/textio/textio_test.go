package textio

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func checkFloat(t *testing.T, word string) {
	t.Helper()
	got, ok := Float(word)
	want, err := strconv.ParseFloat(word, 64)
	plain := strings.Trim(word, "0123456789.+-eE") == "" && !strings.ContainsAny(word, "_xX")
	if ok != (plain && err == nil) || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q gave %v, %v, but strconv %v, %v", word, got, ok, want, err)
	}
	fits := ok && len(word) <= 8 && !strings.ContainsAny(word, "+-eE")
	got, _, ok = Fitting(Word([]byte(word+"7.654321"), 0), len(word))
	if ok != fits || ok && got != want {
		t.Fatalf("%q, followed by other digits, gave %v, %v", word, got, ok)
	}
}

func TestFloatIsCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		value := random.NormFloat64() * math.Pow(10, float64(random.IntN(51)-25))
		checkFloat(t, strconv.FormatFloat(value, "efgE"[random.IntN(4)], random.IntN(23)-1, 64))

		// The hardest numbers lie halfway between two floats.
		sum := new(big.Float).SetPrec(64).Add(big.NewFloat(value), big.NewFloat(math.Nextafter(value, 0)))
		checkFloat(t, sum.Quo(sum, big.NewFloat(2)).Text('e', 16+random.IntN(3)))

		if got, _ := Float(string(AppendFloat(nil, value))); got != value {
			t.Fatalf("%v reads back as %v", value, got)
		}
	}
}

func FuzzFloat(f *testing.F) {
	for _, seed := range []string{
		"-0", "0.", "+.5", "1.5e-3", "9007199254740993", "1e+000", "1e", "-", "1e99999", "0.000000000000000000001",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkFloat)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestLinesAreWrittenInOrder(t *testing.T) {
	spell := func(text []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			text = append(strconv.AppendInt(text, int64(i), 10), '\n')
		}
		return text
	}
	for _, n := range []int{0, 1, 16, 1000} {
		var text bytes.Buffer
		if err := WriteLines(&text, n, 1000, spell); err != nil || !bytes.Equal(text.Bytes(), spell(nil, 0, n)) {
			t.Errorf("%d lines differ (%v)", n, err)
		}
	}
	if err := WriteLines(fullDisk{}, 1000, 1000, spell); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
}
