package table

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInternerAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	in, known := newInterner(), map[string]int32{}
	var got, want []int32
	for range 100000 {
		// Labels of few letters often share their first and last bytes.
		text := make([]byte, random.IntN(20))
		for i := range text {
			text[i] = "\x00a"[random.IntN(2)]
		}
		label := string(text)
		if _, ok := known[label]; !ok {
			known[label] = int32(len(known))
		}
		in.put(&got, label)
		want = append(want, known[label])
	}
	if in.flush(&got); !slices.Equal(got, want) {
		t.Error("the codes differ")
	}
}
