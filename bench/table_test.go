package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2030, 5, 6, 12, 0, 0, 0, time.UTC)

// timed returns a record of runs that took these times. A negative one missed.
func timed(seconds ...float64) record {
	r := record{Tool: "Peer", Started: noon}
	for _, s := range seconds {
		r.Samples = append(r.Samples, sample{Seconds: max(s, -s), Missed: s < 0, Wall: 1, Peak: 1e9 * s})
	}
	return r
}

func TestTable(t *testing.T) {
	line := func(m measure, must, aim float64, peer, ours record) result {
		return result{row{target{name: "CP", measure: m, must: must, aim: aim}, problem{cube, "16", 1}}, peer, ours}
	}
	late, bandwidth := timed(0.5), timed(1/25e9)
	late.Started, bandwidth.Samples[0].Version = noon.Add(time.Hour), "A CPU"
	got := table{machine: machine{bandwidth, timed(1 / 100e9)}, results: []result{
		line(perSweep, 2, 3, timed(0.09, 0.08), timed(0.032, 0.04)),
		line(perSweep, 2, 3, timed(0.9), late),
		line(toAnswer, 10, 30, timed(120), timed(1, -0.1, 3)),
		line(toAnswer, 10, 30, timed(120), timed(1, -0.1, -0.1)),
		line(peakMemory, 1.25, 0.6, timed(2), timed(1)),
		line(shareOfLimit, 0, 0.8, timed(1), timed(2)),
		line(perSweep, 2, 3, record{Tool: "Absent", Failure: "not installed"}, timed(1)),
		line(perSweep, 2, 3, timed(1), record{Failure: "failed: a|b"}),
	}}.String()
	const want = `A CPU. With 2 threads it reads 25.0 GB/s and reaches 100 GFLOP/s. ` +
		`Measured from 2030-05-06 12:00 to 2030-05-06 13:00 UTC. Rows that meet their must: 3 of 7.

| Row | Measure | Input | Against | Peer (runs) | polyad (runs) | Ratio | Must | Aim | Met |
|---|---|---|---|--:|--:|--:|--:|--:|---|
| CP | per sweep | cube, rank 16 | Peer | 80.0 ms (2) | 32.0 ms (2) | 2.50× | 2× | 3× | must |
| CP | per sweep | cube, rank 16 | Peer | 900 ms (1) | 500 ms (1) | 1.80× | 2× | 3× | **no** |
| CP | to an answer | cube, rank 16 | Peer | 120 s (1) | 3.00 s (2 of 3 reach it) | 40.0× | 10× | 30× | aim |
| CP | to an answer | cube, rank 16 | Peer | 120 s (1) | stops short (1 of 3 reach it) | – | 10× | 30× | **no** |
| CP | peak memory | cube, rank 16 | Peer | 2 GB (1) | 1 GB (1) | 0.50× | ≤ 1.25× | ≤ 0.6× | aim |
| CP | share of the limit | cube, rank 16 | Peer | 1.00 s (1) | 2.00 s (1) | 0.50× | – | 0.8× | **no** |
| CP | per sweep | cube, rank 16 | Absent | not installed | 1.00 s (1) | – | 2× | 3× | – |
| CP | per sweep | cube, rank 16 | Peer | 1.00 s (1) | failed: a\|b | – | 2× | 3× | **no** |
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTuningIsMarked(t *testing.T) {
	got := (table{tuning: true, machine: machine{timed(1), timed(1)}}).String()
	if !strings.HasPrefix(got, "**For tuning only") {
		t.Error(got)
	}
}

func TestMemoryIsThatOfTheFastestSetting(t *testing.T) {
	fast, small := timed(1), timed(2)
	small.Samples[0].Peak = 1
	if got := peakMemory.of(peakMemory.best([]record{{Failure: "failed"}, small, fast})); got != 1e9 {
		t.Errorf("got %v bytes", got)
	}
}

func TestSweepLimit(t *testing.T) {
	m := machine{timed(1 / 32e9), timed(1 / 200e9)}
	if got := m.sweepLimit(64e6, 3, 16); !near(got, 0.024) {
		t.Errorf("bound by memory: got %v", got)
	}
	if got := m.sweepLimit(64e6, 4, 75); !near(got, 0.064) {
		t.Errorf("bound by arithmetic: got %v", got)
	}
}

func TestFillDoc(t *testing.T) {
	begin, end := speedPlace.begin(), speedPlace.end()
	path := filepath.Join(t.TempDir(), "page.md")
	for page, want := range map[string]string{
		"a\n" + begin + "old\n" + end + "\nb\n": "a\n" + begin + "new\n" + end + "\nb\n",
		end + begin:                             end + begin,
	} {
		if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
		err := speedPlace.fill(path, "new\n")
		if got, _ := os.ReadFile(path); string(got) != want || (err != nil) != (want == page) {
			t.Errorf("%q became %q, %v", page, got, err)
		}
	}
}

func TestPageHasTheMarkersAndNamesEveryInput(t *testing.T) {
	before, after, err := speedPlace.split("../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, r := range selectRows(targets, regexp.MustCompile("")) {
		if file := r.problem.input.file; !strings.Contains(before+after, "`"+file+"`") {
			t.Errorf("the page does not describe %s", file)
		}
		if names[r.String()] {
			t.Errorf("two rows are named %s", r)
		}
		names[r.String()] = true
	}
}

func TestAnAnswerIsRightNearTheBestAndNotDegenerate(t *testing.T) {
	fit := func(relativeError, congruence float64) record {
		return record{Samples: []sample{{Seconds: 1, Reached: relativeError, Congruence: congruence}}}
	}
	for k, c := range []struct {
		answer answer
		right  bool
	}{
		{answer{ours: fit(0.502, -0.3), peer: fit(0.6, 0), plain: []record{fit(0.5, -0.99)}}, true},
		{answer{ours: fit(0.51, -0.3), peer: fit(0.5, 0)}, false},
		{answer{ours: fit(0.5, -0.9), peer: record{Failure: "not installed"}}, false},
		{answer{ours: record{Failure: "failed"}}, false},
	} {
		if got := (answerTable{c.answer}).String(); strings.Contains(got, "right: 1 of 1") != c.right {
			t.Errorf("case %d: %s", k, got)
		}
	}
}
