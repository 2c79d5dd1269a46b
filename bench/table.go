package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/memory"
)

// A table is the benchmark's report, which prints as Markdown.
type table struct {
	tuning  bool
	machine machine
	results []result
}

func (t table) String() string {
	var s strings.Builder
	if t.tuning {
		s.WriteString(
			"**For tuning only, not to be published: the peers and the machine were timed in an earlier run.**\n\n",
		)
	}
	fmt.Fprintf(&s, "%s\n\n", join(" ", t.machine.String(), t.period(), t.tally()))
	s.WriteString("| Row | Measure | Input | Against | Peer (runs) | polyad (runs) | Ratio | Must | Aim | Met |\n")
	s.WriteString("|---|---|---|---|--:|--:|--:|--:|--:|---|\n")
	for _, r := range t.results {
		cells := []string{
			r.name, r.measure.name, r.problem.String(), r.peer.title(), r.measure.cell(r.peer), r.measure.cell(r.ours),
			formatRatio(r.ratio()), r.bound(r.must), r.bound(r.aim), r.verdict(),
		}
		s.WriteString(markdownRow(cells))
	}
	return s.String()
}

func markdownRow(cells []string) (row string) {
	for _, cell := range cells {
		row += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
	}
	return row + "|\n"
}

func (m machine) String() string {
	if m.failure() != "" {
		return "The machine's limits: " + m.failure() + "."
	}
	return fmt.Sprintf("%s. With %d threads it reads %.1f GB/s and reaches %.0f GFLOP/s.",
		m.bandwidth.Samples[0].Version, threads, 1e-9/perSweep.of(m.bandwidth), 1e-9/perSweep.of(m.arithmetic))
}

// period says when the figures were taken, since a run can be continued.
func (t table) period() string {
	var times []time.Time
	for _, r := range t.results {
		times = append(times, r.peer.Started, r.ours.Started)
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	if len(times) == 0 {
		return ""
	}
	const layout = "2006-01-02 15:04"
	first := slices.MinFunc(times, time.Time.Compare)
	last := slices.MaxFunc(times, time.Time.Compare)
	return fmt.Sprintf("Measured from %s to %s UTC.", first.Format(layout), last.Format(layout))
}

func (t table) tally() string {
	musts, met := 0, 0
	for _, r := range t.results {
		if r.must > 0 {
			musts++
			if r.reaches(r.must) {
				met++
			}
		}
	}
	return fmt.Sprintf("Rows that meet their must: %d of %d.", met, musts)
}

func (r record) title() string {
	if len(r.Samples) == 0 {
		return r.Tool
	}
	return join(", ", join(" ", r.Tool, r.Samples[0].Version), r.Setting)
}

func (m measure) cell(r record) string {
	figure, runs := m.of(r), str(len(r.Samples))
	hits := slices.DeleteFunc(slices.Clone(r.Samples), func(s sample) bool { return s.Missed })
	if len(hits) < len(r.Samples) {
		runs = fmt.Sprintf("%d of %s reach it", len(hits), runs)
	}
	text := formatSeconds(figure)
	switch {
	case r.Failure != "":
		return r.Failure
	case figure == 0:
		return "not measured"
	case math.IsInf(figure, 1):
		text = "stops short"
	case m.bytes:
		text = memory.Format(figure)
	}
	if r.Samples[0].Wall == 0 { // computed, not run
		return text
	}
	return text + " (" + runs + ")"
}

func (r result) bound(ratio float64) string {
	switch {
	case ratio == 0:
		return "–"
	case r.measure.bytes:
		return "≤ " + str(ratio) + "×"
	}
	return str(ratio) + "×"
}

func (r result) verdict() string {
	switch {
	case r.reaches(r.aim):
		return "aim"
	case r.must > 0 && r.reaches(r.must):
		return "must"
	case strings.HasPrefix(r.ours.Failure, "failed") || !math.IsNaN(r.ratio()):
		return "**no**"
	}
	return "–"
}

func formatRatio(ratio float64) string {
	if !(ratio > 0) {
		return "–"
	}
	return threeFigures(ratio) + "×"
}

func formatSeconds(seconds float64) string {
	if seconds < 1 {
		return threeFigures(1000*seconds) + " ms"
	}
	return threeFigures(seconds) + " s"
}

func threeFigures(x float64) string {
	decimals := min(max(2-math.Floor(math.Log10(x)), 0), 2)
	return strconv.FormatFloat(x, 'f', int(decimals), 64)
}

// A place is where a page holds one of the tables, between two markers.
type place string

const speedPlace, answersPlace place = "table", "answers"

func (p place) begin() string { return "<!-- begin " + string(p) + " -->\n" }
func (p place) end() string   { return "<!-- end " + string(p) + " -->" }

// split returns a page's text before and after the place.
func (p place) split(path string) (before, after string, err error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", "", err
	}
	before, rest, _ := strings.Cut(string(page), p.begin())
	_, after, found := strings.Cut(rest, p.end())
	if !found {
		return "", "", fmt.Errorf("%s lacks the lines %s and %s", path, strings.TrimSpace(p.begin()), p.end())
	}
	return before + p.begin(), p.end() + after, nil
}

func (p place) fill(path, table string) error {
	before, after, err := p.split(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, before+table+after)
		return err
	})
}
