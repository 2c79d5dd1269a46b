package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// checkpoints returns the options by which a fit saves its best model so far, and
// goes on from an earlier one.
func (j *fitJob) checkpoints() (save func(*model.Model) error, every time.Duration, resume *model.Model) {
	if j.output != "" {
		save, every = j.checkpoint, j.checkpointEvery
	}
	if j.resume {
		resume = j.replayed
	}
	return save, every, resume
}

func (j *fitJob) checkCheckpoints() error {
	switch {
	case j.checkpointEvery <= 0:
		return usagef("--checkpoint must be a positive time, such as 30s")
	case j.cmd.Flags().Changed("checkpoint") && j.output == "":
		return usagef("--checkpoint needs -o, which names the partial file")
	case j.resume && j.output == "":
		return usagef("--resume needs the -o of the interrupted run")
	case j.resume && j.replayPath != "":
		return usagef("--resume and --replay exclude each other")
	}
	return nil
}

// replays reports whether an earlier run supplies the flags that are not given.
func (j *fitJob) replays() bool { return j.resume || j.replayPath != "" }

func (j *fitJob) readReplayed() (err error) {
	if j.replayPath != "" {
		j.replayed, err = j.loadModel(j.replayPath)
	}
	if j.output == "" || err != nil {
		return err
	}
	_, err = os.Stat(j.partialPath())
	switch exists := !errors.Is(err, fs.ErrNotExist); {
	case j.resume && !exists:
		return fmt.Errorf("--resume: there is no %s to go on from", j.partialPath())
	case j.resume:
		j.ownsPartial = true
		j.replayed, err = tensorio.ReadModel(j.partialPath())
		return err
	case exists:
		j.warn(
			j.partialPath() + " holds an unfinished fit, which this one's checkpoints will replace; --resume would go on from it",
		)
	}
	return nil
}

// partialPath returns NAME.partial.npz for the output NAME.npz, or the like.
func (j *fitJob) partialPath() string {
	name, _ := splitExtension(j.output)
	return name + ".partial.npz"
}

func (j *fitJob) checkOutput(outline tensorio.ModelOutline) error {
	if err := j.pages.check(j.session); err != nil || j.output == "" || !j.leads() {
		return err
	}
	if err := tensorio.CheckModelOutput(j.output, outline, j.inputs...); err != nil {
		return err
	}
	return tensorio.CheckModelOutput(j.partialPath(), outline, j.inputs...)
}

// checkpoint saves the best model so far, if the finished one is to be saved.
// A full disk does not end the fit: there may be room by the time it is done.
func (j *fitJob) checkpoint(m *model.Model) error {
	if j.output == "" || !j.leads() {
		return nil
	}
	if err := j.savePartial(m); err != nil {
		if warning := err.Error() + "; the fit goes on"; !slices.Contains(j.warnings, warning) {
			j.warn(warning)
		}
	}
	return nil
}

func (j *fitJob) savePartial(m *model.Model) error {
	err := tensorio.WriteModel(j.partialPath(), j.stamped(m))
	j.ownsPartial = j.ownsPartial || err == nil
	return err
}

// save returns a sentence on where the model went.
func (j *fitJob) save(m *model.Model, interrupted bool) (string, error) {
	if j.output == "" || !j.leads() {
		return "", nil
	}
	if interrupted {
		return "Saved the best model so far in " + j.partialPath() + "; add --resume to go on.", j.savePartial(m)
	}
	if err := tensorio.WriteModel(j.output, m); err != nil {
		if j.savePartial(m) == nil {
			err = fmt.Errorf("%w; the model is in %s instead", err, j.partialPath())
		}
		return "", err
	}
	if j.ownsPartial {
		if err := os.Remove(j.partialPath()); err != nil {
			j.warn(err.Error())
		}
	}
	return "Saved the model in " + j.output + ".", nil
}
