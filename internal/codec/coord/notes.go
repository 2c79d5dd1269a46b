package coord

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// notes are what a list of cells cannot say of itself. They go in a comment,
// which other programs skip:
//
//	# polyad shape=4,3,5 index-base=0 absent=missing
type notes struct {
	shape    []int
	base     model.IndexBase
	observed bool
}

const (
	notesKeyword = "polyad"
	observedNote = "absent=missing"
)

func parseNotes(comments []string) (n notes, err error) {
	for _, comment := range comments {
		words := strings.Fields(strings.TrimLeft(comment, "#%"))
		if len(words) == 0 || words[0] != notesKeyword {
			continue
		}
		for _, word := range words[1:] {
			switch key, value, _ := strings.Cut(word, "="); {
			case word == observedNote:
				n.observed = true
			case key == "index-base" && (value == "0" || value == "1"):
				n.base = model.IndexBase(value)
			case key == "shape":
				for size := range strings.SplitSeq(value, ",") {
					size, err := parseWhole(size, tensor.MaxSize)
					if err != nil {
						return n, fmt.Errorf("in the comment that gives the shape, %w", err)
					}
					n.shape = append(n.shape, size)
				}
			}
		}
	}
	return n, nil
}

// comment returns the notes as a line that starts with mark, or nothing if
// there are none.
func (n notes) comment(mark string) string {
	var words []string
	if n.shape != nil {
		sizes := make([]string, len(n.shape))
		for mode, size := range n.shape {
			sizes[mode] = strconv.Itoa(size)
		}
		words = append(words, "shape="+strings.Join(sizes, ","))
	}
	if n.base != "" {
		words = append(words, "index-base="+string(n.base))
	}
	if n.observed {
		words = append(words, observedNote)
	}
	if len(words) == 0 {
		return ""
	}
	return mark + " " + notesKeyword + " " + strings.Join(words, " ") + "\n"
}
