package tensorio_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

var recordModels = flag.Bool("record", false, "record the answers of the models in testdata that have none")

// eachKeptModel runs a test on the files of earlier versions.
func eachKeptModel(t *testing.T, test func(t *testing.T, path string, m *model.Model)) {
	paths, _ := filepath.Glob("testdata/models/*.npz")
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".records.npz") })
	if len(paths) == 0 {
		t.Fatal("there are no models")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m, err := tensorio.ReadModel(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, m)
		})
	}
}

// Whatever the reader drops is lacking when the model is saved again.
func TestKeptModelsOpenWhole(t *testing.T) {
	eachKeptModel(t, func(t *testing.T, path string, m *model.Model) {
		again := filepath.Join(t.TempDir(), "again.npz")
		if err := tensorio.WriteModel(again, m); err != nil {
			t.Fatal(err)
		}
		added := cmp.FilterPath(func(p cmp.Path) bool {
			entry, ok := p.Last().(cmp.MapIndex)
			kept, _ := p.Last().Values()
			return ok && (!kept.IsValid() || entry.Key().String() == "format_version")
		}, cmp.Ignore())
		if diff := cmp.Diff(withRecordMembers(t, path), withRecordMembers(t, again), added); diff != "" {
			t.Error(diff)
		}
	})
}

// withRecordMembers is archiveMembers for a model and the file of its records.
func withRecordMembers(t *testing.T, path string) map[string]any {
	members := map[string]any{}
	if _, err := os.Stat(tensorio.RecordsPath(path)); err == nil {
		members = archiveMembers(t, tensorio.RecordsPath(path))
	}
	maps.Copy(members, archiveMembers(t, path))
	return members
}

// archiveMembers returns the bytes of each array, and the metadata as decoded JSON.
func archiveMembers(t *testing.T, path string) map[string]any {
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	members := map[string]any{}
	for _, f := range archive.File {
		data, err := fs.ReadFile(archive, f.Name)
		var member any = data
		if f.Name == "meta.npy" {
			_, text, _ := strings.Cut(string(data[10:]), "\n") // which ends the .npy header
			err = errors.Join(err, json.Unmarshal([]byte(text), &member))
		}
		if err != nil {
			t.Fatal(err)
		}
		members[f.Name] = member
	}
	return members
}

// keptAnswers are what a model gave when it was made.
type keptAnswers struct {
	Values    []float64
	Low, High []float64   `json:",omitempty"`
	Tails     []kg.Answer `json:",omitempty"`
	Seconds   float64     `json:",omitempty"`
}

func askKeptModel(m *model.Model) (a keptAnswers, err error) {
	cells := tensor.Cells{Index: make([][]int32, len(m.Factors))}
	for _, share := range []float64{0, 0.31, 0.57, 0.83, 1} {
		cells.Append(tensor.Unravel(make([]int, len(m.Factors)), m.Shape(), int(share*(tensor.Size(m.Shape())-1))), 0)
	}
	a.Values, err = m.Predict(cells)
	if err != nil {
		return a, err
	}
	switch {
	case m.Draws != nil:
		a.Low, a.High, err = m.Interval(cells, 0.9)
	case kg.IsGraph(m):
		a.Tails, err = kg.Ask(m, kg.Query{Head: "p1", Relation: "follows", Top: 2})
	case travel.IsModel(m):
		a.Seconds, err = timeOfAllLinks(m)
	}
	return a, err
}

func timeOfAllLinks(m *model.Model) (float64, error) {
	estimator, err := travel.Open(m)
	if err != nil {
		return 0, err
	}
	estimate, err := estimator.Estimate(travel.Query{Path: m.Axes[0].Labels, Depart: estimator.End()})
	return estimate.Seconds, err
}

func TestKeptModelsAnswerAsRecorded(t *testing.T) {
	eachKeptModel(t, func(t *testing.T, path string, m *model.Model) {
		got, err := askKeptModel(m)
		if err != nil {
			t.Fatal(err)
		}
		path = strings.TrimSuffix(path, ".npz") + ".json"
		recorded, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) && *recordModels {
			recorded, _ = json.MarshalIndent(got, "", "\t")
			err = os.WriteFile(path, append(recorded, '\n'), 0o644)
		}
		var want keptAnswers
		if err := errors.Join(err, json.Unmarshal(recorded, &want)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-5, 1e-9)); diff != "" { // kg scores in float32
			t.Error(diff)
		}
	})
}
