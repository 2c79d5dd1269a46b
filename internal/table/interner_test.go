package table

import (
	"math/rand/v2"
	"testing"
)

func TestInternerAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	in, want := newInterner(), map[string]int32{}
	for range 100000 {
		// Labels of few letters often share their first and last bytes.
		text := make([]byte, random.IntN(20))
		for i := range text {
			text[i] = "\x00a"[random.IntN(2)]
		}
		label := string(text)
		if _, ok := want[label]; !ok {
			want[label] = int32(len(want))
		}
		if got := in.code(label); got != want[label] || in.labels[got] != label {
			t.Fatalf("%q has the code %d, want %d", label, got, want[label])
		}
	}
}
