package tensorio

import (
	"strings"
)

// alternatives spells a list, as in "a, b or c".
func alternatives[T ~string](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " or " + words[n]
	}
	return strings.Join(words, "")
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
