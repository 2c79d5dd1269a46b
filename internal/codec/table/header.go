package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/polyad-go/polyad/internal/base/spell"
)

// commonWidth returns the commonest number of cells in a row, and the share of
// rows that have it. Of equally common widths the first above one wins.
func commonWidth(rows []Row) (width int, share float64) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row.Cells)]++
	}
	for _, row := range rows {
		if n := len(row.Cells); counts[n] > counts[width] || counts[n] == counts[width] && width == 1 {
			width = n
		}
	}
	return width, float64(counts[width]) / float64(max(1, len(rows)))
}

// skipCount passes over a first line that holds only a whole number, above wider rows.
// Programs such as OpenKE write the number of rows there, which checkCount confirms.
func (t *Table) skipCount() {
	first := t.Head[0]
	if width, _ := commonWidth(t.Head[1:]); width < 2 || len(first.Cells) > 1 {
		return
	}
	if _, err := strconv.Atoi(first.Cells[0]); err == nil {
		t.count = &first
		t.Head = t.Head[1:]
	}
}

func (t *Table) checkCount(rows int) error {
	if t.count == nil || t.count.Cells[0] == strconv.Itoa(rows) {
		return nil
	}
	return fmt.Errorf("line %d holds only %s, which is not the number of rows below it (%d): is the file whole?",
		t.count.Line, t.count.Cells[0], rows)
}

// skipTitle finds the table's width and first line. Lines of text that do not
// have the table's shape are a title if a header follows them, or if they are
// plain prose. Otherwise they may be damaged data, and stay to be reported.
func (t *Table) skipTitle() {
	t.Width, _ = commonWidth(t.Head)
	used := 0
	for _, row := range t.Head[len(t.Head)/2:] {
		used = max(used, min(t.Width, extent(row.Cells)))
	}
	odd, prose := 0, 0
	for ; odd < len(t.Head)-1 && used > 1; odd++ {
		cells := t.Head[odd].Cells
		filled := slices.DeleteFunc(slices.Clone(cells), func(c string) bool { return c == "" })
		misfit := len(cells) < used || extent(cells) > t.Width
		comment := cells[0] == "#" || strings.HasPrefix(cells[0], "# ")
		if !IsText(filled[0]) || !isShort(cells, used) && !misfit && !comment {
			break
		}
		sentence := t.separator == " " && len(cells) != t.Width-1 && textOnly(cells[:min(2, len(cells))])
		if prose == odd && (len(filled) == 1 || misfit && (comment || sentence)) {
			prose++
		}
	}
	if odd > 0 && !headsTable(t.Head[odd], t.Head[odd-1]) {
		odd = prose
	}
	if odd > 0 {
		t.Notes = append(t.Notes, "below a title of "+spell.Count(odd, "line"))
	}
	t.title = t.Head[:odd]
	t.Head = t.Head[odd:]
	t.start = t.Head[0].Line

	// A separator that ends only some lines adds no column.
	if n := len(t.Head[0].Cells); n >= used && n < t.Width {
		t.Width = n
	}
}

// isShort reports whether a row ends early and is mostly blank, as a title is.
func isShort(cells []string, width int) bool {
	filled := slices.DeleteFunc(slices.Clone(cells), func(c string) bool { return c == "" })
	return extent(cells) < width && len(filled) <= max(2, width/2)
}

// headsTable reports whether a row is plainly a header: it holds names, ends in
// a scale, or has a blank corner and stands apart from the row above.
func headsTable(row, above Row) bool {
	cells := row.Cells[:extent(row.Cells)]
	return textOnly(cells) || endsInScale(cells) || cells[0] == "" && row.Line > above.Line+1
}

// endsInScale reports whether a corner, or some names, come before several numbers
// that rise or fall, as years and wavelengths do.
func endsInScale(cells []string) bool {
	first := slices.IndexFunc(cells, isNumber)
	return first > 0 && len(Scale(cells[first:])) > 3
}

// textOnly reports whether cells hold text, and no numbers.
func textOnly(cells []string) bool {
	return slices.ContainsFunc(cells, IsText) && !slices.ContainsFunc(cells, isNumber)
}

// TakeHeader makes the first row the header, unless there is one already.
func (t *Table) TakeHeader() error {
	if t.Header != nil {
		return nil
	}
	if len(t.Head) < 2 {
		return errNoRows
	}
	row := t.Head[0]
	names := slices.Clone(row.Cells)
	names[0] = strings.TrimPrefix(names[0], "# ") // NumPy writes its header as a comment
	switch {
	case names[0] == "#" && len(names) == t.Width+1:
		names = names[1:]
	case len(names) == t.Width-1: // R leaves out the corner above row names
		names = slices.Insert(names, 0, "")
	}
	if len(names) < t.Width || extent(names) > t.Width {
		return t.widthError(row)
	}
	t.Header = names[:t.Width]
	t.Head = t.Head[1:]
	t.start = row.Line + 1
	return nil
}

// GuessHeader takes the first row as the header if it has text above a column
// of numbers or times, and none of its own.
func (t *Table) GuessHeader() error {
	if t.options.Header == No || t.Header != nil {
		return nil
	}
	first := t.Head[0].Cells
	isData := func(cell string) bool { return isNumber(cell) || isTime(cell) }
	if slices.ContainsFunc(first, isData) {
		return nil
	}
	for column, name := range first {
		data, text := 0, 0
		for _, row := range t.Head[1:] {
			if column < len(row.Cells) && isData(row.Cells[column]) {
				data++
			} else if column < len(row.Cells) && IsText(row.Cells[column]) {
				text++
			}
		}
		if IsText(name) && data > 4*text {
			return t.TakeHeader()
		}
	}
	return nil
}

// Has reports whether the header, or the row that may be one, has that name.
func (t *Table) Has(name string) bool {
	names := t.Header
	if names == nil && t.options.Header != No {
		names = t.Head[0].Cells
	}
	return slices.ContainsFunc(names, func(n string) bool { return SameName(n, name) })
}

// SameName reports whether two names of columns have the same letters and digits.
func SameName(a, b string) bool { return fold(a) != "" && fold(a) == fold(b) }

// Find returns the place of a column given by its name, in any letter case, or
// by its number from 1. A name makes the first row the header.
func (t *Table) Find(name string) (int, error) {
	number, err := strconv.Atoi(strings.TrimSpace(name))
	if err == nil && !slices.Contains(t.Header, name) {
		if number < 1 || number > t.Width {
			return 0, fmt.Errorf("there is no column %d: the table has %d%s", number, t.Width, t.columnHint())
		}
		return number - 1, nil
	}
	if t.options.Header == No && t.Header == nil {
		return 0, fmt.Errorf("with `header=no`, give column %q by its number", name)
	}
	if err := t.TakeHeader(); err != nil {
		return 0, err
	}
	for _, spell := range []func(string) string{strings.TrimSpace, strings.ToLower, fold} {
		same := func(n string) bool { return spell(n) == spell(name) && spell(n) != "" }
		if column := slices.IndexFunc(t.Header, same); column >= 0 {
			if slices.ContainsFunc(t.Header[column+1:], same) {
				return 0, fmt.Errorf("several columns are called %q: give its number instead", name)
			}
			return column, nil
		}
	}
	isName := func(cell string) bool { return SameName(cell, name) }
	if len(t.Head) > 0 && slices.ContainsFunc(t.Head[0].Cells, isName) {
		return 0, fmt.Errorf("there is no column %q among %s, but line %d has that name: "+
			"if that line is the header, delete those above it", name, List(t.Header), t.Head[0].Line)
	}
	return 0, fmt.Errorf("there is no column %q among %s; a column's number also works%s",
		name, List(t.Header), t.columnHint())
}

// columnHint ends the message of a table that lacks a column, if an option may bring it out.
func (t *Table) columnHint() string {
	switch {
	case t.separator == oneColumn:
		return "; if its columns are set apart in an unusual way, pass `separator`"
	case t.options.Format == Excel && t.options.Sheet == "":
		return "; if it is on another sheet, pass `sheet`"
	}
	return ""
}

// Name returns a column's name, which is empty if the table has no header.
func (t *Table) Name(column int) string {
	if t.Header == nil {
		return ""
	}
	return t.Header[column]
}

// fold reduces a name to its letters and digits, so that "User ID" is "user_id".
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// cellError says where an error in a cell was found.
func (t *Table) cellError(line, column int, err error) error {
	return fmt.Errorf("line %d, %s: %w", line, t.describeColumn(column), err)
}

func (t *Table) describeColumn(column int) string {
	if name := t.Name(column); name != "" {
		return fmt.Sprintf("column %.40q", name)
	}
	return fmt.Sprint("column ", column+1)
}
