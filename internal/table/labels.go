package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Canonical returns the one spelling of a label whose accents Unicode can
// encode in several ways.
func Canonical(label string) string { return norm.NFC.String(label) }

// Unite returns the distinct labels of some lists, numbers first by value and
// then text, and the place among them of each list's labels.
func Unite(lists ...[]string) (united []string, places [][]int32) {
	type entry struct {
		number float64
		label  string
		place  *int32
	}
	var entries []entry
	places = make([][]int32, len(lists))
	for l, list := range lists {
		places[l] = make([]int32, len(list))
		for i, label := range list {
			number, ok := Number(label)
			if !ok {
				number = math.Inf(1)
			}
			entries = append(entries, entry{number, Canonical(label), &places[l][i]})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.number != b.number {
			return cmp.Compare(a.number, b.number)
		}
		return strings.Compare(a.label, b.label)
	})
	for i, e := range entries {
		if i == 0 || e.label != entries[i-1].label {
			united = append(united, e.label)
		}
		*e.place = int32(len(united) - 1)
	}
	return united, places
}

// Scale returns labels as numbers if they are places on a scale: they rise or
// fall throughout, and none has a leading zero, as codes do.
func Scale(labels []string) []float64 {
	numbers := make([]float64, len(labels))
	for i, label := range labels {
		var ok bool
		if numbers[i], ok = Number(label); !ok || len(label) > 1 && label[0] == '0' && label[1]-'0' <= 9 {
			return nil
		}
		if i > 0 && (numbers[i]-numbers[i-1])*(numbers[1]-numbers[0]) <= 0 {
			return nil
		}
	}
	return numbers
}

// NamesKey reports whether a column's name says that it holds identifiers.
func NamesKey(name string) bool {
	for _, suffix := range []string{"Id", "ID", "_id", " id", "-id", ".id"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	switch strings.TrimSuffix(fold(name), "id") {
	case "user", "item", "movie", "product", "customer", "sample", "subject", "index", "key", "row":
		return true
	}
	return fold(name) == "id"
}

// Lookalikes returns two labels that differ only in letter case, character width
// or a final full stop, if there are any.
func Lookalikes(labels []string) (first, second string, found bool) {
	seen := make(map[string]string, len(labels))
	for _, label := range labels {
		plain := strings.ToLower(norm.NFKC.String(strings.TrimSuffix(label, ".")))
		if other, ok := seen[plain]; ok {
			return other, label, true
		}
		seen[plain] = label
	}
	return "", "", false
}
