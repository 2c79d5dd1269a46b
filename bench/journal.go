package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// A sample is one run.
type sample struct {
	Seconds float64 `json:"seconds"`           // of the part that counts: a sweep, a fit or a read
	Wall    float64 `json:"wall"`              // seconds of the whole run
	Peak    float64 `json:"peak,omitempty"`    // resident bytes of its largest process
	Model   float64 `json:"model,omitempty"`   // bytes of a Tucker model's numbers
	Reached float64 `json:"reached,omitempty"` // the error or objective at the end
	Missed  bool    `json:"missed,omitempty"`  // it stopped short of its target
	Version string  `json:"version,omitempty"`
	// Congruence is the least of two components of the model, where that is judged.
	Congruence float64 `json:"congruence,omitempty"`
}

// A record is all the runs of one job, or the reason that there are none.
type record struct {
	Job       string    `json:"job"`
	Tool      string    `json:"tool"`
	Setting   string    `json:"setting,omitempty"`
	Build     string    `json:"build,omitempty"` // the digest of polyad's binary
	Workloads string    `json:"workloads"`
	Started   time.Time `json:"started"`
	Samples   []sample  `json:"samples,omitempty"`
	Failure   string    `json:"failure,omitempty"`
}

func (r record) summary() string {
	if r.Failure != "" {
		return r.Failure
	}
	return fmt.Sprintf("%.3g s, the least of %d", leastSeconds(r.Samples), len(r.Samples))
}

// A journal is a file with a record on each line. A job's last record counts.
type journal struct {
	path    string // empty if nothing is to be saved
	records map[string]record
	err     error // from the first append that failed
}

// openJournal reads the file at path, whose records must have been made on the
// given workloads, if any. It drops a last line that was left unfinished.
func openJournal(path, workloads string, readOnly bool) (*journal, error) {
	j := &journal{records: map[string]record{}}
	if path == "" {
		return j, nil
	}
	text, err := os.ReadFile(path)
	if err != nil && (readOnly || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	number, whole := 0, 0
	for line := range bytes.Lines(text) {
		number++
		if !bytes.HasSuffix(line, []byte("\n")) && bytes.HasPrefix(line, []byte(`{"job":`)) {
			break
		}
		var r record
		if err := json.Unmarshal(line, &r); err != nil || r.Job == "" {
			return nil, fmt.Errorf("%s, line %d: not a benchmark result", path, number)
		}
		if workloads != "" && r.Workloads != workloads {
			return nil, fmt.Errorf("%s holds results for the workloads in %s, not %s", path, r.Workloads, workloads)
		}
		j.records[r.Job], whole = r, whole+len(line)
	}
	if readOnly {
		return j, nil
	}
	j.path = path
	return j, j.edit(func(f *os.File) error { return os.Truncate(f.Name(), int64(whole)) })
}

func (j *journal) append(r record) {
	if j.path != "" && j.err == nil {
		j.err = j.edit(func(f *os.File) error { return json.NewEncoder(f).Encode(r) })
	}
}

func (j *journal) edit(change func(*os.File) error) error {
	f, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(change(f), f.Close())
}
