package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/modelfile"
)

const (
	// rivalStarts is how many random starts look for a better fit than the default's.
	rivalStarts = 5
	// excessAllowed is the share by which the default's error may pass the best.
	excessAllowed = 0.01
)

// An answer is the default fit of some public data, beside its rivals.
type answer struct {
	problem    problem
	ours, peer record
	// plain holds the fits by plain least squares, from other starts.
	plain []record
}

// answerAll fits every data set that -rows matches, at each of its ranks.
func (b *bench) answerAll() (table answerTable) {
	for _, d := range dataSets {
		for _, rank := range d.ranks {
			if p := (problem{input: b.copyOf(d), rank: str(rank)}); b.rows.MatchString(p.String()) {
				table = append(table, b.answer(p))
			}
		}
	}
	return table
}

func (b *bench) answer(p problem) answer {
	peer := tensorly("default")
	if filepath.Ext(p.input.copy) == ".tns" {
		peer = pyttb("sparse")
	}
	return answer{
		problem: p,
		ours:    b.obtain(wholeFit(p), 1),
		peer:    b.obtain(peer(p)[0], 1),
		plain: []record{
			b.obtain(wholeFit(p, "--l2", "0", "--init", "svd"), 1),
			b.obtain(wholeFit(p, "--l2", "0", "--init", "random", "--starts", str(rivalStarts), "--seed", "99"), 1),
		},
	}
}

// wholeFit times the process of polyad cp, and judges the model that it saves.
func wholeFit(p problem, flags ...string) job {
	j := job{tool: "polyad", variant: join(" ", flags...), problem: p, program: polyadProgram, ours: true}
	j.runs = eachSeed(func(ctx context.Context, b *bench, _ int) (sample, error) {
		path, err := b.path(p.input)
		if err != nil {
			return sample{}, err
		}
		saved := filepath.Join(b.scratch, "answer.npz")
		args := append([]string{"cp", path, "--rank", p.rank, "-o", saved}, flags...)
		_, s, err := command{program: polyadProgram, threads: threads}.run(ctx, b, args...)
		if err != nil {
			return s, err
		}
		s.Seconds = s.Wall
		s.Reached, s.Congruence, err = judge(saved)
		return s, err
	})
	return j
}

// judge returns a saved model's error, and the least congruence of two of its components.
func judge(path string) (relativeError, congruence float64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	m, err := modelfile.Read(file)
	if err != nil {
		return 0, 0, err
	}
	congruence, _ = m.Degeneracy()
	return m.Run.Error, congruence, nil
}

// best returns the least error of any fit, degenerate or not.
func (a answer) best() float64 {
	least := math.Inf(1)
	for _, r := range append([]record{a.ours, a.peer}, a.plain...) {
		if len(r.Samples) > 0 {
			least = min(least, r.Samples[0].Reached)
		}
	}
	return least
}

func (a answer) excess() float64 { return a.ours.Samples[0].Reached/a.best() - 1 }

func (a answer) right() bool {
	return len(a.ours.Samples) > 0 && a.excess() <= excessAllowed && a.ours.Samples[0].Congruence > model.Degenerate
}

func (a answer) cells() []string {
	if len(a.ours.Samples) == 0 {
		return []string{a.problem.String(), a.ours.Failure}
	}
	ours, verdict := a.ours.Samples[0], "**no**"
	if a.right() {
		verdict = "yes"
	}
	cells := []string{
		a.problem.String(),
		verdict,
		fmt.Sprintf("%.4f", ours.Reached),
		fmt.Sprintf("%.4f", a.best()),
		fmt.Sprintf("%.2f%%", 100*a.excess()),
		fmt.Sprintf("%.2f", ours.Congruence),
		formatSeconds(ours.Seconds),
		a.peer.title(),
	}
	if len(a.peer.Samples) == 0 {
		return append(cells, a.peer.Failure)
	}
	peer := a.peer.Samples[0]
	ratio := formatRatio(peer.Seconds / ours.Seconds)
	return append(cells, fmt.Sprintf("%.4f", peer.Reached), formatSeconds(peer.Seconds), ratio)
}

// An answerTable prints as Markdown.
type answerTable []answer

func (t answerTable) String() string {
	var rows strings.Builder
	right := 0
	for _, a := range t {
		rows.WriteString(markdownRow(a.cells()))
		if a.right() {
			right++
		}
	}
	return fmt.Sprintf("Rows that are right: %d of %d.\n\n", right, len(t)) +
		"| Data | Right | Error | Best | Above it | Congruence | Time | Peer | Its error | Its time | Ratio |\n" +
		"|---|---|--:|--:|--:|--:|--:|---|--:|--:|--:|\n" + rows.String()
}
