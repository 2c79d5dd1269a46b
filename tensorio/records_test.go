package tensorio_test

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func folderHolds(t *testing.T, folder string, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range testkit.Must(os.ReadDir(folder)) {
		got = append(got, entry.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestRecordsOfTheModelAndItsStartGoToASecondFile(t *testing.T) {
	m := richModel(t)
	m.Run.Start = richModel(t)
	path := savedModel(t, "m.npz", m)
	folderHolds(t, filepath.Dir(path), "m.npz", "m.records.npz")
	for name := range archiveMembers(t, path) {
		if strings.Contains(name, "seen") || strings.Contains(name, "trips") || strings.Contains(name, "passes") {
			t.Errorf("the model's file holds %s", name)
		}
	}
	for _, path := range []string{path, savedModel(t, "m.npz.gz", m)} {
		if got := testkit.Must(tensorio.ReadModel(path)); !reflect.DeepEqual(got, m) {
			t.Errorf("got\n%+v, want\n%+v", got, m)
		}
	}
	testkit.WantError(t, testkit.ErrorOf(tensorio.ReadModel(tensorio.RecordsPath(path))), "name the model's own file")
	testkit.WantError(t, tensorio.WriteModel(tensorio.RecordsPath(path), m), "holds a model's records")
	testkit.NoError(t, tensorio.RemoveModel(path))
	folderHolds(t, filepath.Dir(path))
}

func TestOnlyAModelsOwnRecordsAreUsed(t *testing.T) {
	other := richModel(t) // with the same parameters
	other.Seen[1][0] = 1
	path := savedModel(t, "m.npz", richModel(t))
	records := tensorio.RecordsPath(path)
	own := testkit.Must(os.ReadFile(records))
	for name, text := range map[string][]byte{
		"foreign":   testkit.Must(os.ReadFile(tensorio.RecordsPath(savedModel(t, "m.npz", other)))),
		"truncated": own[:len(own)/2],
	} {
		testkit.NoError(t, os.WriteFile(records, text, 0o666))
		in := testkit.Must(tensorio.Load(path, tensorio.Options{}))
		if in.Model.Seen != nil || in.Model.Records != nil || !testkit.Mentions(in.Warnings, "m.records.npz") {
			t.Errorf("%s records gave %v, with the warnings %q", name, in.Model.Seen, in.Warnings)
		}
	}

	testkit.NoError(t, os.Remove(records))
	shared := testkit.Must(tensorio.ReadModel(path))
	testkit.WantError(t, shared.CheckRecords(), "m.records.npz")
	testkit.NoError(t, os.WriteFile(records, own, 0o666))
	testkit.NoError(t, tensorio.WriteModel(path, shared))
	if again := testkit.Must(tensorio.ReadModel(path)); again.Seen == nil {
		t.Error("saving the model without its records lost them")
	}
}

func TestOldRecordsAreRemovedAndOtherFilesKept(t *testing.T) {
	path := savedModel(t, "m.npz", richModel(t))
	testkit.NoError(t, tensorio.WriteModel(path, plainModel(t)))
	folderHolds(t, filepath.Dir(path), "m.npz")

	testkit.NoError(t, tensorio.Write(tensorio.RecordsPath(path), ramp(t, 3, 2, 2), tensorio.WriteOptions{}))
	outline := tensorio.ModelOutline{Kind: model.CP, Shape: []int{1, 1}}
	testkit.WantError(t, tensorio.CheckModelOutput(path, outline), "holds something else")
}

func TestRecordsAndCheckpointsAreAsPrivateAsTheOutput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	path := savedModel(t, "m.npz", richModel(t))
	testkit.NoError(t, os.Chmod(path, 0o600))
	partial := filepath.Join(filepath.Dir(path), "m.partial.npz")
	records := testkit.Must(tensorio.SaveModel(partial, richModel(t), tensorio.SaveOptions{PermissionsOf: path}))
	testkit.NoError(t, tensorio.WriteModel(path, richModel(t)))
	for _, file := range []string{path, tensorio.RecordsPath(path), partial, records} {
		if mode := testkit.Must(os.Stat(file)).Mode().Perm(); mode != 0o600 {
			t.Errorf("%s has the mode %o", file, mode)
		}
	}
}

func TestAFolderGivesWayOnlyToAnEarlierModel(t *testing.T) {
	folder := savedModel(t, "out", richModelWithoutDraws(t))
	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "site.csv"), []byte("mine"), 0o666))
	testkit.NoError(t, tensorio.WriteModel(folder, tuckerModel(t)))
	folderHolds(t, folder, "core.csv", "mode1.csv", "mode2.csv", "mode3.csv", "model.csv", "polyad.csv", "site.csv")

	outline := tensorio.ModelOutline{Kind: model.CP, Shape: []int{2, 2}}
	testkit.NoError(t, tensorio.CheckModelOutput(folder, outline))
	outline.Axes = []tensor.Axis{{Name: "site"}, {}}
	testkit.WantError(t, tensorio.CheckModelOutput(folder, outline), "site.csv")
	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "weights.csv"), []byte("mine"), 0o666))
	testkit.WantError(t, tensorio.WriteModel(folder, plainModel(t)), "weights.csv")
}

func richModelWithoutDraws(t *testing.T) *model.Model {
	m := richModel(t)
	m.Draws = nil
	return m
}
