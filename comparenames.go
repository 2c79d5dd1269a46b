package polyad

import (
	"fmt"

	"github.com/polyad-go/polyad/reference"
)

// nameComponents compares a model's components, or those of a first library, with a library.
func (r *Compare) nameComponents(s *session, first, second known) error {
	swapped := !second.isLibrary()
	if swapped {
		first, second = second, first
	}
	components, err := r.componentsOf(first, second)
	if err != nil {
		return err
	}
	references, err := second.library(components.Target())
	if err != nil {
		return err
	}
	naming, err := reference.Nearest(components, references)
	if err != nil {
		return second.blame(err)
	}
	match, err := naming.Pairing()
	if err != nil {
		return err
	}
	for k, pair := range match.Pairs {
		if swapped {
			match.Pairs[k].A, match.Pairs[k].B = pair.B, pair.A
		}
	}
	s.result.Details = naming
	s.warn(naming.Warnings...)
	facts := matchFacts(match)
	facts["nearest"] = nearestFacts(naming)
	s.summarise(facts, func(p *page) { p.nearest(naming) })
	if !r.draws() && !s.host.Illustrate {
		return nil
	}
	return s.savePage(r.Drawing, naming.Page(pageTitle(first.source)+" and "+pageTitle(second.source)))
}

// componentsOf returns what is to be named, in the modes that are not skipped.
func (r *Compare) componentsOf(first, second known) (*reference.Library, error) {
	if first.Model != nil {
		skip, err := findModes("skip", r.Skip, first.Model.Axes)
		if err != nil {
			return nil, err
		}
		components, err := reference.Components(first.Model, skip...)
		return components, first.blame(err)
	}
	if r.Skip != nil {
		return nil, usagef("`skip` is for the modes of a model, and %s is a table", first.source)
	}
	if second.Model != nil {
		return first.library(reference.Target{Axes: second.Model.Axes, Shape: second.Model.Shape()})
	}
	return first.library(reference.Target{Axes: second.Tensor.Axes(), Shape: second.Tensor.Shape()})
}

func nearestFacts(n *reference.Naming) (facts []object) {
	for c, matches := range n.Matches {
		var nearest []object
		for _, match := range matches[:min(len(matches), reference.Shown)] {
			nearest = append(nearest, object{
				"reference":   n.References.Names[match.Reference],
				"congruence":  match.Congruence,
				"congruences": match.Congruences,
			})
		}
		facts = append(facts, object{
			"component":  c + 1,
			"reference":  nearest[0]["reference"],
			"congruence": nearest[0]["congruence"],
			"candidates": nearest,
		})
	}
	return facts
}

func (p *page) nearest(n *reference.Naming) {
	modes := n.References.Modes()
	header := []any{"Component", "Reference", "Congruence"}
	for k := 0; len(modes) > 1 && k < len(modes); k++ {
		header = append(header, "In "+modeName(n.Components.Axes, modes[k]))
	}
	p.row(append(header, "Next")...)
	for c, name := range n.Components.Names {
		best := n.Matches[c][0]
		cells := []any{shorten(name), shorten(n.References.Names[best.Reference]), fmt.Sprintf("%.4f", best.Congruence)}
		for k := 0; len(modes) > 1 && k < len(modes); k++ {
			cells = append(cells, fmt.Sprintf("%.4f", best.Congruences[k]))
		}
		p.row(append(cells, n.RunnersUp(c))...)
	}
}
