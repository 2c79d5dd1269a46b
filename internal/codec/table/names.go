package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var digitRun = regexp.MustCompile(`\d+`)

// SortNames orders the names of files as people do, with s2 before S10.
func SortNames(names []string) {
	keys := map[string]string{}
	padded := func(digits string) string { return fmt.Sprintf("%030s", digits) }
	for _, name := range names {
		keys[name] = digitRun.ReplaceAllStringFunc(strings.ToLower(name), padded)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(keys[a], keys[b]) })
}
