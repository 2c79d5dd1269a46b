package polyad

import (
	"time"

	"github.com/polyad-go/polyad/internal/engine/driver"
)

// Saving says where a fit's results go, and which earlier run it follows.
type Saving struct {
	// Output is the model's file. Checkpoints go beside it.
	Output string
	// Test holds cells that the fit does not see, and is scored on.
	Test       Source
	Checkpoint *time.Duration
	Resume     bool
	Replay     Source
	Drawing
	Interpreting
}

func (s *Saving) declare(set *optionSet) {
	set.group = GroupOutput
	set.output(&s.Output, "output",
		"save the model in `FILE`: .npz (holds everything), .mat, .txt, .xlsx, or a folder of CSV").SavesModel = true
	set.add(&s.Test, "test", "hide the cells in `FILE` from the fit, and score the model on them")
	declareCheckpoint(set, &s.Checkpoint)
	set.add(&s.Resume, "resume", "go on from NAME.partial.npz, with its fitting options unless they are given")
	set.add(&s.Replay, "replay", "take the fitting options that are not given from the run that made `MODEL`")
	s.Drawing.declare(set)
	s.Interpreting.declare(set)
}

func declareCheckpoint(set *optionSet, interval **time.Duration) {
	set.add(interval, "checkpoint",
		"for the output NAME.npz, save the best model so far in NAME.partial.npz after each `INTERVAL`").
		byDefault(driver.DefaultCheckpointEvery).positive()
}

// replays reports whether an earlier run supplies the options that are not given.
func (s *Saving) replays() bool { return s.Resume || s.Replay.given() }
