package polyad

import "github.com/polyad-go/polyad/model"

// Interpreting says how the components of a model are described.
type Interpreting struct {
	Leading model.Ranking
	// Leaders is the file for the table "leaders", or InMemory.
	Leaders string
}

func (i *Interpreting) declare(set *optionSet) {
	set.group = GroupOutput
	addChoice(set, &i.Leading, "leading",
		"which labels stand for a component (default distinctive for the long lists of a count fit, or else largest)",
		model.Largest, model.Distinctive)
	set.output(&i.Leaders, "leaders", "save each component's leading labels in the table `FILE`").OnRequest = true
}
