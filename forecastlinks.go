package polyad

import (
	"github.com/polyad-go/polyad/forecast"
	"github.com/polyad-go/polyad/report"
)

const shownLinks = 10

func addLinks(j *fitJob, f *fitted, r *forecast.Result, ends []int, top int) {
	axes, base := r.Model.Axes, j.data.IndexBase
	from, to := ends[0], ends[1]
	add := func(name, caption string, links []forecast.Link) {
		facts := []object{}
		rows := [][]any{{modeName(axes, from), modeName(axes, to), "Expected"}}
		for _, link := range links {
			facts = append(facts, object{
				"from":     base.Label(axes[from], link.From),
				"to":       base.Label(axes[to], link.To),
				"expected": link.Expected,
			})
			rows = append(rows, []any{
				shorten(base.Title(axes[from], link.From)), shorten(base.Title(axes[to], link.To)), link.Expected,
			})
		}
		f.add(object{name: facts}, func(p *page) {
			p.gap()
			p.row(caption)
			p.table(rows)
		}, func() []report.Section {
			return []report.Section{{Title: caption, Blocks: []report.Block{tableOf("", rows)}}}
		})
	}
	f.add(object{"repeat_share": r.RepeatShare}, func(p *page) {
		if r.RepeatShare > 0 {
			p.gap()
			p.linef("The lists give %.0f%% of the events to repeats of recent links.", 100*r.RepeatShare)
		}
	}, nil)
	likely, fresh := r.Links(from, to, top, j.reader.Symmetric != nil)
	add("links", "Likely links", likely)
	if len(fresh) > 0 {
		add("new_links", "Likely new links", fresh)
	}
}
