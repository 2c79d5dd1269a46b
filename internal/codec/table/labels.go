package table

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Canonical returns the one spelling of a label whose accents Unicode can
// encode in several ways.
func Canonical(label string) string { return norm.NFC.String(label) }

// Scale returns labels as numbers if they are places on a scale: they rise or
// fall throughout, and none has a leading zero, as codes do.
func Scale(labels []string) []float64 {
	numbers := make([]float64, len(labels))
	for i, label := range labels {
		var ok bool
		numbers[i], ok = Number(label)
		if !ok || len(label) > 1 && label[0] == '0' && label[1]-'0' <= 9 {
			return nil
		}
		if i > 0 && (numbers[i]-numbers[i-1])*(numbers[1]-numbers[0]) <= 0 {
			return nil
		}
	}
	return numbers
}

// AllDistinct reports whether no label occurs twice.
func AllDistinct(labels []string) bool { return countDistinct(labels) == len(labels) }

func countDistinct(labels []string) int {
	seen := make(map[string]struct{}, len(labels))
	for _, label := range labels {
		seen[label] = struct{}{}
	}
	return len(seen)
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
