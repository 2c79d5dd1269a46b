package polyad

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// A partialFile holds the best model so far of a fit that has an output.
type partialFile struct {
	path string
	// records is the file beside it that holds its records of the data, if there is one.
	records string
	// owned is whether the file is this fit's, to remove at the end.
	owned bool
}

// partialPath returns NAME.partial.npz for the output NAME.npz, or the like. While
// that holds another unfinished fit, later ones get NAME.partial2.npz and so on.
func partialPath(output string, number int) string {
	stem, _ := splitExtension(output)
	if number == 1 {
		return stem + ".partial.npz"
	}
	return fmt.Sprintf("%s.partial%d.npz", stem, number)
}

// latestPartial returns the highest number among an output's partial files, or 0.
func latestPartial(output string) (latest int) {
	stem, _ := splitExtension(output)
	pattern := regexp.MustCompile(`^` + regexp.QuoteMeta(filepath.Base(stem)) + `\.partial([1-9]\d{0,5})?\.npz$`)
	entries, _ := os.ReadDir(filepath.Dir(stem)) // checking the output reports a bad folder
	for _, entry := range entries {
		if match := pattern.FindStringSubmatch(entry.Name()); match != nil {
			number, _ := strconv.Atoi(cmp.Or(match[1], "1"))
			latest = max(latest, number)
		}
	}
	return latest
}

// findPartial settles which partial file the fit writes: the latest if it resumes,
// and otherwise a new one.
func (j *fitJob) findPartial() error {
	switch {
	case j.Checkpoint != nil && j.Output == "":
		return usagef("`checkpoint` needs `output`, which names the partial file")
	case j.Resume && j.Output == "":
		return usagef("`resume` needs the `output` of the interrupted run")
	case j.Resume && j.Replay.given():
		return usagef("`resume` and `replay` exclude each other")
	case j.Output == "":
		return nil
	}
	latest := latestPartial(j.Output)
	switch {
	case j.Resume && latest == 0:
		return fmt.Errorf("`resume`: there is no %s to go on from", partialPath(j.Output, 1))
	case j.Resume:
		j.partial = partialFile{path: partialPath(j.Output, latest), owned: true}
		return nil
	case latest > 0:
		j.warnf("%s holds an unfinished fit, which is left as it is; `resume` would go on from it",
			partialPath(j.Output, latest))
	}
	j.partial = partialFile{path: partialPath(j.Output, latest+1)}
	return nil
}

func (j *fitJob) readReplayed() (err error) {
	switch {
	case j.Resume:
		j.replayed, err = tensorio.ReadModel(j.partial.path)
	case j.Replay.given():
		j.replayed, err = j.loadModel(j.Replay)
	}
	return err
}

// replayedName returns what to call the model that is replayed or resumed.
func (j *fitJob) replayedName() string { return cmp.Or(j.Replay.String(), j.partial.path) }

// checkpoints returns the options by which a fit saves its best model so far, and
// goes on from an earlier one.
func (j *fitJob) checkpoints() (save func(*model.Model) error, every time.Duration, resume *model.Model) {
	if j.Output != "" {
		save = j.checkpoint
		override(&every, j.Checkpoint)
	}
	if j.Resume {
		resume = j.replayed
	}
	return save, every, resume
}

// checkpoint saves the best model so far. A full disk does not end the fit: there
// may be room by the time it is done.
func (j *fitJob) checkpoint(m *model.Model) error {
	if !j.saves() {
		return nil
	}
	if err := j.savePartial(j.withRecord(m)); err != nil {
		j.warnf("%v; the fit goes on", err)
	}
	return nil
}

func (j *fitJob) savePartial(m *model.Model) error {
	records, err := tensorio.SaveModel(j.partial.path, m, tensorio.SaveOptions{PermissionsOf: j.Output})
	if err != nil {
		return err
	}
	j.partial.records = records
	j.partial.owned = true
	return nil
}

// saveFitted saves a finished model in the output, and any other in the partial file.
func (j *fitJob) saveFitted(m *model.Model, interrupted bool) error {
	if !j.saves() {
		return nil
	}
	if interrupted {
		if err := j.savePartial(m); err != nil {
			return err
		}
		j.savedf("Saved the best model so far in %s; add `resume` to go on.", j.partial.path)
		j.nameRecords(j.partial.records)
		return nil
	}
	if err := j.saveOutput(m); err != nil {
		if j.savePartial(m) == nil {
			return fmt.Errorf("%w; the model is in %s instead", err, j.partial.path)
		}
		return err
	}
	if j.partial.owned {
		if err := tensorio.RemoveModel(j.partial.path); err != nil {
			j.warn(err.Error())
		}
	}
	return nil
}

func (j *fitJob) saveOutput(m *model.Model) error {
	if j.outputIsTable {
		return nil
	}
	return j.saveModel(j.Output, m)
}
