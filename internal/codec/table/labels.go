package table

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/polyad-go/polyad/internal/base/naming"
)

// Canonical returns the one spelling of a label whose accents Unicode can
// encode in several ways.
func Canonical(label string) string { return norm.NFC.String(label) }

// Label is [Canonical] for a label that is a key, where 7.0 is 7.
func Label(label string) string { return naming.Plain(label) }

// hasLeadingZero reports whether a number is written as a code, such as 007.
func hasLeadingZero(cell string) bool { return len(cell) > 1 && cell[0] == '0' && cell[1]-'0' <= 9 }

// Scale returns labels as numbers if they are places on a scale: they rise or
// fall throughout, and none has a leading zero, as codes do.
func Scale(labels []string) []float64 {
	numbers := make([]float64, len(labels))
	for i, label := range labels {
		var ok bool
		numbers[i], ok = Number(label)
		if !ok || hasLeadingZero(label) || strings.HasSuffix(label, "%") {
			return nil
		}
	}
	if !isScale(numbers) {
		return nil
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
	return fold(name) == "id" || strings.HasPrefix(name, "Unnamed: 0") // the index, once pandas has read it back
}
