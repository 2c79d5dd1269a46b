package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// oneColumn is the separator of a table whose every line is one cell.
const oneColumn = "\n"

// namedSeparator returns the separator that a user means, or "" for none.
func namedSeparator(name string) (string, error) {
	switch strings.ToLower(name) {
	case "tab", `\t`, "\t":
		return "\t", nil
	case "space", " ":
		return " ", nil
	case "comma":
		return ",", nil
	case "semicolon":
		return ";", nil
	}
	// The space round a cell is never part of it, so ", " is a comma.
	separator := strings.Trim(name, " \t")
	if name != "" && separator == "" || strings.ContainsAny(separator, "\"\r\n\x00") {
		return "", fmt.Errorf("`separator` cannot be %q: give text such as | or ::, or tab or space", name)
	}
	return separator, nil
}

// firstRows splits the beginning of a text on trial. An error is met again when the
// rows are read in earnest.
func firstRows(text []byte, separator string) []Row {
	end := len(text) - len(bytes.TrimLeft(text, "\r\n"))
	for range 4 * headRows { // some lines may be blank, or part of one cell
		n := bytes.IndexByte(text[end:], '\n')
		if n < 0 {
			end = len(text)
			break
		}
		end += n + 1
	}
	head, _ := headOf(newChunk(slices.Clip(text[:end]), 1, separator).rows)
	return head
}

// A trial is how well a separator cuts the first rows.
type trial struct {
	separator string
	head      []Row
	// share is that of the rows which have the commonest number of cells, or 0 if that is one.
	share float64
}

func trySeparator(text []byte, separator string) trial {
	head := firstRows(text, separator)
	width, share := commonWidth(head)
	if width < 2 {
		share = 0
	}
	return trial{separator, head, share}
}

// numbers counts the numbers that the separator sets apart.
func (t trial) numbers() (n int) {
	for _, row := range t.head {
		n += CountNumbers(row.Cells)
	}
	return n
}

// findSeparator returns the separator that cuts the most lines into the same number of
// cells. The earlier of those tried has the benefit of the doubt: a comma may be a
// decimal mark, and a bar or a space part of a name. In phrases, the last two always are.
func findSeparator(text []byte, phrases bool) string {
	best := trial{separator: oneColumn}
	for _, separator := range []string{"\t", ";", ",", "::", "|"} {
		if separator == "|" && phrases || !bytes.Contains(text, []byte(separator)) {
			continue
		}
		if t := trySeparator(text, separator); t.share > best.share && (!phrases || t.share > 0.9) {
			best = t
		}
	}
	mayBeInNames := best.separator == "::" || best.separator == "|"
	if phrases || best.share >= 0.5 && !mayBeInNames || !bytes.Contains(text, []byte(" ")) {
		return best.separator
	}
	spaces := trySeparator(text, " ")
	switch {
	case spaces.share == 0, isTime(strings.Join(spaces.head[len(spaces.head)-1].Cells, " ")):
		return best.separator
	case best.share < 0.5 && spaces.share > best.share, spaces.share >= best.share && spaces.numbers() > best.numbers():
		return " "
	}
	return best.separator
}

// separatorOfNumbers returns the separator that sets the most numbers apart. As in
// findSeparator, the earlier ones have the benefit of the doubt.
func separatorOfNumbers(text []byte) string {
	best, most := "\t", 0
	for _, separator := range []string{"\t", ";", ",", " "} {
		if n := trySeparator(text, separator).numbers(); 2*n > 3*most {
			best, most = separator, n
		}
	}
	return best
}
