package fitting

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/option"
)

// A Table says which features a family's methods take, and which exclude each other.
type Table struct {
	family     string
	methods    []methodRow
	conditions []condition
}

// A methodRow says what a method can fit.
type methodRow struct {
	name  option.Method
	takes Features
	// needs holds features of which a fit must have one, and without is the
	// reason to give if it has none.
	needs   Features
	without string
	// blamed holds options for whose refusal the method is named, as it is for
	// the data and the loss.
	blamed Features
}

// A condition limits the fits that have any of some features.
type condition struct {
	when Features
	// method, if it is set, is the only one that the condition binds.
	method option.Method
	takes  Features
	// reason may name the feature that is refused by {feature}, and the loss by {loss}.
	reason string
	// blame is the option to name, if not the refused feature's own.
	blame string
}

// Methods lists the family's methods.
func (t *Table) Methods() (names []option.Method) {
	for _, row := range t.methods {
		names = append(names, row.name)
	}
	return names
}

// Check refuses a fit whose options, with some further features, do not combine.
func (t *Table) Check(o *Options, further Features) error {
	asked := featuresOf(o) | further
	method := cmp.Or(o.Method, auto)
	if t.methods == nil {
		return t.checkConditions(o, method, asked)
	}
	k := slices.Index(t.Methods(), method)
	if k < 0 {
		return Refuse("method", "%q is not one of %s", method, list(t.Methods(), "or"))
	}
	if foreign := asked &^ t.takes(); foreign != 0 {
		f := foreign.first()
		return Refuse(f.option, "a %s fit does not take %s", t.family, f.spell(o))
	}
	return cmp.Or(t.checkConditions(o, method, asked), t.checkMethod(o, t.methods[k], asked))
}

// takes returns the features that any method takes.
func (t *Table) takes() (union Features) {
	for _, row := range t.methods {
		union |= row.takes
	}
	return union
}

func (t *Table) checkConditions(o *Options, method option.Method, asked Features) error {
	for _, c := range t.conditions {
		if refused := c.refuses(method, asked); refused != 0 {
			f := refused.first()
			words := strings.NewReplacer("{feature}", f.spell(o), "{loss}", LossName(o.Loss))
			return Refuse(cmp.Or(c.blame, f.option), "%s", words.Replace(c.reason))
		}
	}
	return nil
}

func (c condition) refuses(method option.Method, asked Features) Features {
	if c.when != anyFit && asked&c.when == 0 || c.method != "" && c.method != method {
		return 0
	}
	return asked &^ c.takes
}

func (t *Table) checkMethod(o *Options, row methodRow, asked Features) error {
	refused := asked &^ row.takes
	if refused == 0 {
		if row.lacks(asked) {
			return Refuse("method", "%s %s", row.name, row.without)
		}
		return nil
	}
	f, others := refused.first(), t.suiting(asked)
	if f.bit&(ofTheProblem|row.blamed) == 0 {
		if len(others) == 0 {
			return Refuse(f.option, "the method %s does not take %s", row.name, f.spell(o))
		}
		return Refuse(f.option, "the method %s does not take %s, which is for %s",
			row.name, f.spell(o), list(others, "and"))
	}
	advice := ""
	if len(others) > 0 {
		advice = ": use " + list(others, "or")
	}
	if f.bit == sparseData {
		advice += "; if its unlisted cells are not zeros, add `absent=missing`"
	}
	return Refuse("method", "%s cannot fit %s%s", row.name, f.spell(o), advice)
}

func (row methodRow) lacks(asked Features) bool { return row.needs != 0 && asked&row.needs == 0 }

// suiting returns the methods that can make a fit with those features.
func (t *Table) suiting(asked Features) (names []option.Method) {
	for _, row := range t.methods {
		barred := slices.ContainsFunc(t.conditions, func(c condition) bool { return c.refuses(row.name, asked) != 0 })
		if asked&^row.takes == 0 && !row.lacks(asked) && !barred {
			names = append(names, row.name)
		}
	}
	return names
}

// first returns the description of the lowest feature of a set that is not empty.
func (set Features) first() feature {
	bit := Features(1) << bits.TrailingZeros64(uint64(set))
	return features[slices.IndexFunc(features, func(f feature) bool { return f.bit == bit })]
}

// list spells words as in "a, b or c".
func list[Word ~string](words []Word, conjunction string) string {
	var text strings.Builder
	for k, word := range words {
		switch {
		case k == 0:
		case k == len(words)-1:
			text.WriteString(" " + conjunction + " ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(string(word))
	}
	return text.String()
}
