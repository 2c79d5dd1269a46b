// Package shell spells commands for people to paste.
package shell

import (
	"slices"
	"strings"
)

// Join spells a command so that a POSIX shell reads the same words.
func Join(command []string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_"
	words := slices.Clone(command)
	for i, word := range words {
		if word == "" || strings.Trim(word, safe) != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
