package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Number spells a value to four figures, or more before the point.
func Number(v float64) string {
	if size := max(v, -v); size >= 1e4 && size < 1e9 {
		return tidyNumber(strconv.FormatFloat(v, 'f', 0, 64))
	}
	return tidyNumber(strconv.FormatFloat(cmp.Or(v, 0), 'g', 4, 64))
}

func percent(share float64) string { return tidyNumber(fmt.Sprintf("%.1f%%", 100*share)) }

// tidyNumber turns "-1.5e-07" into "−1.5e−7".
var tidyNumber = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace

// firstOf returns a sentence that says how much of a list is shown, if not all.
func firstOf(shown, all int, things string) string {
	if shown >= all {
		return ""
	}
	return fmt.Sprintf(" The first %d of %d %s are shown.", shown, all, things)
}
