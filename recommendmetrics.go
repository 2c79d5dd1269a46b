package polyad

import (
	"fmt"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/recommend"
)

// lists describes how well a model's lists hold what users chose.
func (p *page) lists(part string, m recommend.Metrics) {
	p.gap()
	p.row(listsSentence(part, m))
	if m.Count > 0 {
		p.table(listsRows(m))
	}
}

func listsSentence(part string, m recommend.Metrics) string {
	choices := spell.Count(m.Count, "choice")
	if m.HitAbove != 0 {
		choices = fmt.Sprintf("%s above the training mean, %.4g,", spell.Count(m.Count, "rating"), m.HitAbove)
	}
	if m.InContext {
		part += " in context"
	}
	return fmt.Sprintf("%s on %s of %s (%d with an unseen label; %d seen before were left out).",
		part, choices, spell.Count(m.Users, "user"), m.Unseen, m.Repeated)
}

func listsRows(m recommend.Metrics) [][]any {
	return [][]any{
		{"", fmt.Sprint("Recall@", m.Top), fmt.Sprint("NDCG@", m.Top)},
		{"Model", fmt.Sprintf("%.4f", m.Recall), fmt.Sprintf("%.4f", m.NDCG)},
		{"Popularity", fmt.Sprintf("%.4f", m.Popularity.Recall), fmt.Sprintf("%.4f", m.Popularity.NDCG)},
	}
}
