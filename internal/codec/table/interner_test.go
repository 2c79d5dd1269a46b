package table

import (
	"cmp"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

func TestInternerGivesEachLabelOneCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	in, b := newInterner(), &block{width: 1}
	var want []string
	for range 50000 {
		// Labels of few letters often begin alike.
		text := make([]byte, random.IntN(20))
		for i := range text {
			text[i] = "\x00a"[random.IntN(2)]
		}
		want, b.cells = append(want, string(text)), append(b.cells, b.text.add(string(text)))
	}
	// Another label has taken the hash of a long one.
	in.code(maphash.String(in.seed, "aaaaaaaa")|longKey, []byte("an impostor"))
	codes, err := in.encode(nil, b, 0)
	labels := in.finish()
	if err != nil || countDistinct(labels) != len(labels) {
		t.Fatalf("a label has two codes (%v)", err)
	}
	for e, code := range codes {
		if labels[code] != want[e] {
			t.Fatalf("%q has the code of %q", want[e], labels[code])
		}
	}
}

func TestUniteSortsNumbersByValueAndThenText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	lists := make([][]string, 2)
	for range 20000 {
		lead := []string{"", "-", "0", "0.", "x", "a long way to begin ", strings.Repeat("z", 300)}[random.IntN(7)]
		l := random.IntN(2)
		lists[l] = append(lists[l], Label(lead+strconv.Itoa(random.IntN(1<<random.IntN(30)))))
	}
	value := func(label string) float64 {
		if number, err := strconv.ParseFloat(label, 64); err == nil {
			return number
		}
		return math.Inf(1)
	}
	toInt := func(place int32) int { return int(place) }
	want := slices.Concat(lists...)
	slices.SortFunc(
		want, func(a, b string) int { return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(a, b)) },
	)
	united, places := Unite(lists...)
	if !slices.Equal(united, slices.Compact(want)) {
		t.Fatal("the order differs")
	}
	first, _ := Unite(lists[0])
	second, _ := Unite(lists[1])
	merged, at := merge(first, second)
	if !slices.Equal(merged, united) || !slices.Equal(numbers.Pick(merged, mapped(at[1], toInt)), second) {
		t.Fatal("merging sorted lists gives another result")
	}
	for l, list := range lists {
		for i, label := range list {
			if united[places[l][i]] != label {
				t.Fatalf("%q is placed at %q", label, united[places[l][i]])
			}
		}
	}
}
