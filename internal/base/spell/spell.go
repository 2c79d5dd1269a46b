// Package spell words things for people to read or paste.
package spell

import (
	"fmt"
	"slices"
	"strings"
)

// Command spells a command so that a POSIX shell reads the same words.
func Command(command []string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_"
	words := slices.Clone(command)
	for i, word := range words {
		if word == "" || strings.Trim(word, safe) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Count spells a number of things, as in "1 sweep" and "2 sweeps".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}

// Short cuts text to at most limit characters, and replaces invalid bytes.
func Short(text string, limit int) string {
	runes := []rune(text)
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}
