package polyad

import "github.com/polyad-go/polyad/model"

// Interpreting says how the components of a model are described, and what they are related to.
type Interpreting struct {
	// Group has elements of the form MODE=FILE:COLUMN. The result has a relation for each.
	Group   []string
	Leading model.Ranking
	// Leaders is the file for the table "leaders", or InMemory.
	Leaders string
}

func (i *Interpreting) declare(set *optionSet) {
	set.group = GroupOutput
	set.table(&i.Group, "group",
		"relate a mode's scores to a category or a number, from `MODE=FILE:COLUMN`").repeatable()
	addChoice(set, &i.Leading, "leading",
		"which labels stand for a component (default distinctive for the long lists of a count fit, or else largest)",
		model.Largest, model.Distinctive)
	set.output(&i.Leaders, "leaders", "save each component's leading labels in the table `FILE`").OnRequest = true
}
