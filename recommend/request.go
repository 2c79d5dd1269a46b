package recommend

import (
	"fmt"

	"github.com/polyad-go/polyad/internal/base/spell"
)

// DefaultTop is how many labels a list has by default.
const DefaultTop = 10

// A Request asks a [Recommender] for a list. A title works wherever a label does. A
// label in User, Context or Rated that the model lacks gives an error that wraps a
// [*model.UnknownLabelError].
type Request struct {
	// User is the label of a known user. Without it the list is for the new user whom
	// Rated describes, or else for the average one.
	User string
	// Context gives labels of other modes, by the modes' names or numbers from 1. Scores
	// are averaged over the modes that it leaves out.
	Context map[string]string
	// Rated holds the user's values that the model has not seen, by item. A click is 1.
	Rated map[string]float64
	// Only, unless it is nil, lists the items that may be suggested, and Except those
	// that may not.
	Only, Except []string
	// Top is the length of the list.
	Top int
	// IncludeSeen keeps the items that the user has seen.
	IncludeSeen bool
}

// A List answers a request or a query.
type List struct {
	Suggestions []Suggestion
	// For is the label of the user, if that is a known one.
	For string
	// User is the mode of the users, and LeftOut counts what this one has seen.
	User, LeftOut int
	// Contexts counts the combinations of labels over which scores are averaged.
	// ContextsAssumed says that those are all that there could be, since the model never
	// knew which occur.
	Contexts        int
	ContextsAssumed bool
	// Unknown holds the labels in Only and Except that the model lacks.
	Unknown []string
}

// Warnings returns what a user should know of how the list was made.
func (l *List) Warnings() (warnings []string) {
	if len(l.Unknown) > 0 {
		warnings = append(warnings, fmt.Sprintf("the model lacks %s of those to allow or bar, such as %.40q",
			spell.Count(len(l.Unknown), "label"), l.Unknown[0]))
	}
	if l.ContextsAssumed {
		warnings = append(warnings, fmt.Sprintf("the model does not say which contexts occur, so scores are "+
			"averaged over all %d that could; give the data with `seen`", l.Contexts))
	}
	return warnings
}

// A Suggestion is one label, and why it scores as it does.
type Suggestion struct {
	Index int
	// Title is the label, if the model has no titles.
	Label, Title string
	// Score is the predicted value. Under a link or a transform, contexts are
	// averaged before that is undone.
	Score float64
	// Baseline is the share of the mean and the offsets, and Components that of each
	// component. They add up to the score, before any link or transform is undone,
	// and with posterior draws only roughly. A Tucker model, or one of centred or
	// scaled data, gives neither.
	Baseline   float64
	Components []float64
}
