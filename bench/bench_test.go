package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// With this variable set, the test binary acts as a peer, or as polyad.
const actVariable = "BENCH_TEST_ACT"

func TestMain(m *testing.M) {
	switch os.Getenv(actVariable) {
	case "peer":
		for seeds := bufio.NewScanner(os.Stdin); seeds.Scan(); {
			fmt.Printf(`{"seconds": 30, "reached": %s}`+"\n", seeds.Text())
		}
	case "polyad":
		_, goal, _ := strings.Cut(os.Args[len(os.Args)-1], "=")
		fmt.Printf(`{"error": %s, "seconds": {"setup": 1, "solve": 2}}`, goal)
	case "broken":
		log.SetFlags(0)
		log.Fatal("out of order")
	default:
		log.SetOutput(io.Discard)
		m.Run()
	}
}

func acting(t *testing.T, role string) command {
	t.Setenv("BENCH_TEST_PROGRAM", os.Args[0])
	return command{
		program: program{name: role, variable: "BENCH_TEST_PROGRAM"},
		threads: 1,
		env:     []string{actVariable + "=" + role},
	}
}

func peerThat(c command) contenders {
	return func(p problem) []job {
		return []job{
			{tool: c.program.name, problem: p, runs: c.converse(func(*bench) ([]string, error) { return nil, nil })},
		}
	}
}

func testBench(t *testing.T, o options) *bench {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	o.repeats, o.seeds, o.patience, o.timeout = 3, 5, 20*time.Second, time.Minute
	b, err := newBench(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestRowFromProcesses(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, cube.file), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	b, ours := testBench(t, options{workloads: folder}), toError("cp")
	ours.command = acting(t, "polyad")
	evaluate := func(peers, standIn contenders) result {
		return b.evaluate(
			row{target{measure: toAnswer, peers: peers, standIn: standIn, ours: ours}, problem{cube, "2", 1}},
		)
	}
	absent := peerThat(command{program: program{name: "no such peer"}})

	r := evaluate(absent, peerThat(acting(t, "peer")))
	if len(r.ours.Samples) != 5 || r.ratio() != 10 {
		t.Fatalf("got %+v against %+v", r.ours, r.peer)
	}
	for i, s := range r.ours.Samples {
		if want := float64(i+1) * (1 + slack); !near(s.Reached, want) {
			t.Errorf("seed %d had the target %v, want %v", i+1, s.Reached, want)
		}
	}
	if r := evaluate(absent, nil); r.peer.Failure != "not installed" || r.ours.Failure != "no target" {
		t.Errorf("got %+v against %+v", r.ours, r.peer)
	}
	if r := evaluate(peerThat(acting(t, "broken")), nil); r.peer.Failure != "failed: out of order" {
		t.Errorf("got %+v", r.peer)
	}
}

// counted returns a job whose runs take that long, and which counts them.
func counted(name string, wall float64, calls *int) job {
	return job{tool: name, ours: name == "polyad", runs: eachSeed(func(context.Context, *bench, int) (sample, error) {
		*calls++
		if name == "broken" {
			return sample{}, errors.New("out of order")
		}
		return sample{Seconds: 1, Wall: wall}, nil
	})}
}

func TestPatience(t *testing.T) {
	for wall, want := range map[float64]int{1: 5, 6: 3, 11: 1, 100: 1} {
		calls := 0
		r := testBench(t, options{}).obtain(counted("peer", wall, &calls), 5)
		if calls != want || len(r.Samples) != want {
			t.Errorf("%d runs of %v s, want %d", calls, wall, want)
		}
	}
}

func TestContinuing(t *testing.T) {
	results := filepath.Join(t.TempDir(), "results.jsonl")
	for _, step := range []struct {
		name  string
		o     options
		build string
		want  [3]int // runs of the peer, of polyad and of the broken peer
		lines int
	}{
		{"first run", options{}, "a", [3]int{1, 1, 1}, 3},
		{"failures are tried again", options{}, "a", [3]int{0, 0, 1}, 4},
		{"a new build is timed again", options{}, "b", [3]int{0, 1, 1}, 6},
		{"tuning", options{tune: true}, "b", [3]int{0, 1, 0}, 6},
		{"printing", options{print: true}, "c", [3]int{}, 6},
	} {
		step.o.results, step.o.workloads = results, "one"
		b := testBench(t, step.o)
		b.builds[program{}] = build{digest: step.build}
		var calls [3]int
		for i, name := range []string{"peer", "polyad", "broken", "peer"} {
			b.obtain(counted(name, 1, &calls[i%3]), 1)
		}
		if text, _ := os.ReadFile(results); calls != step.want || strings.Count(string(text), "\n") != step.lines {
			t.Errorf("%s: made the runs %v, want %v, and left\n%s", step.name, calls, step.want, text)
		}
	}
	if _, err := openJournal(results, "other", true); err == nil {
		t.Error("results for other workloads were accepted")
	}
}

func TestJournalDropsOnlyAnUnfinishedRecord(t *testing.T) {
	const whole = `{"job":"a"}` + "\n"
	path := filepath.Join(t.TempDir(), "results.jsonl")
	for text, want := range map[string]string{whole + `{"job":"b","to`: whole, "my notes": "my notes"} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := openJournal(path, "", false)
		if got, _ := os.ReadFile(path); string(got) != want || (err != nil) != (want == text) {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}
