package table

import (
	"strings"

	"github.com/polyad-go/polyad/internal/codec/textio"
)

// IsMissing reports whether a cell is blank or a usual word for no value.
func IsMissing(cell string) bool {
	if len(cell) > len("null") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none":
		return true
	}
	return false
}

// IsText reports whether a cell is neither a number nor missing.
func IsText(cell string) bool { return !IsMissing(cell) && !isNumber(cell) }

func isNumber(cell string) bool {
	_, ok := Number(cell)
	return ok
}

// Number reads one finite number. A lone point or comma is the decimal mark.
func Number(cell string) (float64, bool) {
	if !mayBeNumber(cell) {
		return 0, false
	}
	if !strings.Contains(cell, ",") {
		if value, ok := textio.Float(cell); ok {
			return value, true
		}
	}
	var p numberParser
	return p.number(cell, 0)
}

// mayBeNumber goes by a cell's first character, which rules out most labels. In ASCII
// the signs, the marks and the slash come just before the digits.
func mayBeNumber(cell string) bool {
	return cell != "" && (cell[0] >= '+' && cell[0] <= '9' && cell[0] != '/' || strings.HasPrefix(cell, "−"))
}
