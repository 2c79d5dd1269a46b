package eeg

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func readSample(name string) *Recording {
	return testkit.Must(ReadSet(filepath.Join("testdata", name+".set")))
}

func TestConditionsComeFromEachTrialsOwnRecord(t *testing.T) {
	for name, cycle := range map[string][]string{
		"mne_epochs": {"small", "large"}, "mne_export": {"standard", "target"},
		"trials": {"left", "right"}, "tied": {"left", "right"},
	} {
		r := readSample(name)
		want := slices.Repeat(cycle, r.Data.Shape()[trialMode]/2)
		if got := testkit.Must(r.Groups("type")); !slices.Equal(got, want) {
			t.Errorf("%s has the groups %v", name, got)
		}
	}
}

// In these exports, "left" is followed by +10 µV after two samples, and "right" by −10 µV.
func TestMNEsExportsKeepTheirConditions(t *testing.T) {
	for _, name := range []string{"mne_annotated", "mne_dropped", "mne_joined", "mne_raw", "mne_unordered"} {
		r := readSample(name)
		if name == "mne_raw" { // two recordings joined; MNE too drops the trial across the join
			var skipped int
			var err error
			r, skipped, err = r.Epochs([]string{"left", "right"}, Interval{-100, 300})
			if err != nil || skipped != 1 {
				t.Fatalf("skipped %d trials (%v)", skipped, err)
			}
		}
		for trial, group := range testkit.Must(r.Groups("type")) {
			want := map[string]float64{"left": 10, "right": -10}[group]
			if got := r.Data.At(0, 7, trial); math.Abs(got-want) > 1 {
				t.Errorf("%s: trial %d is %q, but has %.1f µV", name, trial+1, group, got)
			}
		}
	}
}

// recordingWith has a sample every 10 ms, from 0 if it is continuous and otherwise from −200 ms.
func recordingWith(shape []int, events ...Event) *Recording {
	x := testkit.Must(tensor.NewDense(shape, nil))
	floats.Span(x.Values(), 0, 1)
	r := testkit.Must(FromTensor(x, 100, -200*float64(len(shape)-2)))
	r.Events = events
	return r
}

func event(trial int, time float64, kind string, more ...string) Event {
	e := Event{Trial: trial, Time: time, Fields: map[string]string{"type": kind}}
	for pair := range slices.Chunk(more, 2) {
		e.Fields[pair[0]] = pair[1]
	}
	return e
}

func TestATieIsNamedAndSettledByType(t *testing.T) {
	r := recordingWith([]int{1, 50, 3},
		event(0, 0, "left"), event(0, 0, "press"), event(1, 0, "rest"), event(2, 0, "right"))
	_, err := r.Groups("type")
	testkit.WantError(t, err, `trial 1 has the events "left"`)
	chosen, skipped, err := r.Trials([]string{"left", "right"})
	testkit.NoError(t, err)
	got := testkit.Must(chosen.Groups("type"))
	if skipped != 1 || !slices.Equal(got, []string{"left", "right"}) || chosen.Data.At(0, 0, 1) != r.Data.At(0, 0, 2) {
		t.Errorf("skipped %d, and kept %v", skipped, got)
	}
}

func TestATrialDoesNotBorrowItsNeighboursCondition(t *testing.T) {
	r := recordingWith([]int{1, 50, 2},
		event(0, 0, "cue"), event(0, 250, "cue", "side", "left"), event(0, 100, "press", "hand", "right"),
		event(1, 0, "cue", "side", "left"), event(1, 120, "press", "hand", "left"))
	if got := testkit.Must(r.Groups("hand")); !slices.Equal(got, []string{"right", "left"}) {
		t.Errorf("the hands are %v", got)
	}
	sides := testkit.Must(r.Groups("side"))
	p := testkit.Must(Prepare(t.Context(), r, Options{Groups: sides}))
	if !slices.Equal(sides, []string{noGroup, "left"}) || !strings.Contains(strings.Join(p.Warnings, ""), "1 trial") {
		t.Errorf("the sides are %v, with the warnings %q", sides, p.Warnings)
	}
}

func TestTheEpochArrayServesAlone(t *testing.T) {
	zero, late := matfile.NewNumeric([]float64{0}, 1, 1), matfile.NewNumeric([]float64{80}, 1, 1)
	epochs := matfile.NewObject("", []string{"eventtype", "eventlatency", "Load"},
		matfile.NewText("go"), zero, late,
		matfile.NewCell(matfile.NewText("press"), matfile.NewText("stop")), matfile.NewCell(late, zero), zero)
	r := recordingWith([]int{1, 50, 2})
	r.Events = dataset{matfile.NewObject("", []string{"epoch"}, epochs)}.events(r)
	got := slices.Concat(testkit.Must(r.Groups("type")), testkit.Must(r.Groups("load")))
	if !slices.Equal(got, []string{"go", "stop", "80", "0"}) {
		t.Errorf("the types and loads are %v", got)
	}
}

func TestNoTrialSpansACut(t *testing.T) {
	trials, skipped, err := readSample("cut").Epochs([]string{"1"}, Interval{-200, 500})
	if err != nil || skipped != 1 || trials.Data.Shape()[trialMode] != 2 {
		t.Errorf("skipped %d trials (%v)", skipped, err)
	}
	for _, c := range []struct {
		kind           string
		time, duration float64
		skipped        int
	}{
		{"boundary", 1005, 0, 1}, {"-99", 1005, 0, 1}, {"New Segment/", 1000, 0, 1},
		{"EDGE boundary", 1200, 0, 1}, {"BAD boundary", 900, 0, 0}, {"boundary", 1205, 0, 0},
		{"boundary", 505, 5000, 0}, {"BAD_ACQ_SKIP", 500, 410, 1}, {"bad blink", 500, 400, 0}, {"badger", 1000, 0, 0},
	} {
		mark := event(0, c.time, c.kind)
		mark.Duration = c.duration
		r := recordingWith([]int{1, 300}, event(0, 1000, "go"), event(0, 2000, "go"), mark)
		if _, skipped, err := r.Epochs([]string{"go"}, Interval{-100, 200}); err != nil || skipped != c.skipped {
			t.Errorf("%+v: skipped %d trials (%v)", c, skipped, err)
		}
	}
}
