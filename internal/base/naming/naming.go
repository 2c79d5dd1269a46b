// Package naming decides when two labels are the same, and when they only look alike.
package naming

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Plain returns the one spelling of a label. Accents are composed, and a whole number
// loses the ".0" that a program gives it once its column has a gap. Three zeros may
// be thousands, and stay.
func Plain(label string) string {
	if strings.HasSuffix(label, "0") {
		point := strings.LastIndexAny(label, ".,")
		if point > 0 && (label[point+1:] == "0" || label[point+1:] == "00") && isWhole(label[:point]) {
			return label[:point]
		}
	}
	return norm.NFC.String(label)
}

// Key returns what the spellings of a label have in common, by which those of two
// files are matched. Beyond [Plain], a date is the same with and without midnight.
func Key(label string) string {
	date, atMidnight := strings.CutSuffix(label, " 00:00:00")
	if atMidnight && len(date) == len("2006-01-02") {
		return date
	}
	return Plain(label)
}

func isWhole(text string) bool { return isDigits(strings.TrimPrefix(text, "-")) }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// maxTyped is the most labels that people may have typed by hand. More are taken
// for a program's keys, in which letter case matters.
const maxTyped = 5000

// Lookalikes returns a warning if two different labels differ only in letter case,
// character width, a final full stop, or zeros that do not change a number.
// Otherwise it returns "". The labels may come from several lists.
func Lookalikes(lists ...[]string) (warning string) {
	look := looks
	for _, labels := range lists {
		if len(labels) > maxTyped {
			look = withoutSpareZeros
		}
	}
	// Of two that look alike, at least one differs from its look. Such labels are
	// usually few, so only they are kept.
	unusual := map[string]string{}
	for _, labels := range lists {
		for _, label := range labels {
			if plain := look(label); plain != label && unusual[plain] == "" {
				unusual[plain] = label
			}
		}
	}
	if len(unusual) == 0 {
		return ""
	}
	for _, labels := range lists {
		for _, label := range labels {
			if other, ok := unusual[look(label)]; ok && other != label && Key(other) != Key(label) {
				return fmt.Sprintf("%.40q and %.40q look alike, but are kept apart", other, label)
			}
		}
	}
	return ""
}

func looks(label string) string {
	return withoutSpareZeros(strings.ToLower(norm.NFKC.String(strings.TrimSuffix(label, "."))))
}

// withoutSpareZeros turns 007 into 7 and 1.50 into 1.5, and leaves other text alone.
func withoutSpareZeros(label string) string {
	if len(label) < 2 || label[0] != '0' && label[len(label)-1] != '0' {
		return label
	}
	whole, fraction, hasPoint := strings.Cut(label, ".")
	if !isDigits(whole) || hasPoint && !isDigits(fraction) {
		return label
	}
	for len(whole) > 1 && whole[0] == '0' {
		whole = whole[1:]
	}
	fraction = strings.TrimRight(fraction, "0")
	if fraction == "" {
		return whole
	}
	return whole + "." + fraction
}
