package fitting

import (
	"flag"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/option"
)

var update = flag.Bool("update", false, "rewrite the manual's page")

const manualPath = "../../docs/combinations.md"

const introduction = `# What combines

<!-- Written by go generate ./internal/fitting from table.go there. Do not edit. -->

A fit refuses an option that it cannot honour, and names the methods that can. This page lists what each family of
models takes. The default method takes nearly everything. [Methods](methods.md) and [Tucker](tucker.md)
say what the methods do.
`

func manualPage() string {
	var page strings.Builder
	page.WriteString(introduction)
	for _, t := range []*Table{CP, NMF, Tucker, PARAFAC2} {
		fmt.Fprintf(&page, "\n## %s\n\n", t.family)
		if t.methods == nil {
			page.WriteString("This is a nonnegative CP fit, so the tables above apply too.\n")
		} else {
			writeMethods(&page, t)
		}
		writeConditions(&page, t)
	}
	return page.String()
}

func writeMethods(page *strings.Builder, t *Table) {
	fmt.Fprintf(page, "The methods are %s.\n\n", quoted(t.Methods()))
	page.WriteString("| A fit with | Option | Methods |\n|---|---|---|\n")
	for f := range (t.takes() &^ lossTraits).all() {
		var with, without []option.Method
		for _, row := range t.methods {
			if row.takes&f.bit != 0 {
				with = append(with, row.name)
			} else {
				without = append(without, row.name)
			}
		}
		methods := quoted(with)
		if len(without) == 0 {
			methods = "all"
		} else if len(without) < len(with) {
			methods = "all but " + quoted(without)
		}
		name := "`--" + f.option + "`"
		if f.asked == nil {
			name = ""
		}
		fmt.Fprintf(page, "| %s | %s | %s |\n", f.phrase, name, methods)
	}
	if slices.ContainsFunc(t.methods, func(row methodRow) bool { return row.needs != 0 }) {
		page.WriteString("\n| Method | Needs |\n|---|---|\n")
	}
	for _, row := range t.methods {
		if row.needs != 0 {
			fmt.Fprintf(page, "| `%s` | %s |\n", row.name, phrases(row.needs, "or"))
		}
	}
}

func writeConditions(page *strings.Builder, t *Table) {
	if t.conditions == nil {
		return
	}
	page.WriteString("\n| A fit with | Does not take |\n|---|---|\n")
	known := Features(everything)
	if t.methods != nil {
		known = t.takes()
	}
	for _, c := range t.conditions {
		when := phrases(c.when, "or")
		if c.when == anyFit {
			when = "any options"
		}
		if c.method != "" {
			when += fmt.Sprintf(", by the method `%s`", c.method)
		}
		fmt.Fprintf(page, "| %s | %s |\n", when, phrases(known&^c.takes, "or"))
	}
}

func quoted(methods []option.Method) string {
	var words []string
	for _, method := range methods {
		words = append(words, "`"+string(method)+"`")
	}
	return list(words, "and")
}

func phrases(set Features, conjunction string) string {
	var words []string
	for f := range set.all() {
		words = append(words, f.phrase)
	}
	return list(words, conjunction)
}

func TestManualPageIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile(manualPath, []byte(manualPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(manualPath)
	if err != nil || strings.ReplaceAll(string(page), "\r", "") != manualPage() {
		t.Errorf("docs/combinations.md is out of date: run go generate ./internal/fitting (%v)", err)
	}
}

func TestEveryFeatureIsDescribedInOrder(t *testing.T) {
	for k, f := range features {
		if f.bit != 1<<k {
			t.Errorf("%q is out of place", f.phrase)
		}
	}
	if everything != 1<<len(features)-1 {
		t.Error("a feature has no description")
	}
}

// all yields the descriptions of a set's features.
func (set Features) all() iter.Seq[feature] {
	return func(yield func(feature) bool) {
		for _, f := range features {
			if set&f.bit != 0 && !yield(f) {
				return
			}
		}
	}
}
