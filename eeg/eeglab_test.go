package eeg

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/codec/matfile"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

func TestEEGLABsSampleAgreesWithItsExport(t *testing.T) {
	folder := testkit.Data(t, "eeg-eeglab")
	r := testkit.Must(ReadSet(filepath.Join(folder, "eeglab_data_epochs_ica.set")))
	want := testkit.Must(tensorio.Read(filepath.Join(folder, "eeg.npy"), tensorio.Options{}))
	if !slices.Equal(r.Data.Values(), want.Values()) {
		t.Error("the values differ from eeg.npy")
	}
	if got := r.String(); got != "32 channels at 128 Hz from -1000 to 1992.19 ms, 80 trials" {
		t.Error(got)
	}
	var positions []string
	for _, line := range strings.Fields(string(testkit.Must(os.ReadFile(filepath.Join(folder, "trials.csv")))))[1:] {
		positions = append(positions, strings.Split(line, ",")[1])
	}
	if got := testkit.Must(r.Groups("Position")); !slices.Equal(got, positions) {
		t.Errorf("the positions are %v, want %v", got, positions)
	}
	// The file's positions were measured on a head, so a sphere is only near them.
	for _, c := range r.Channels {
		if c.IsEEG() == strings.HasPrefix(c.Name, "EOG") {
			t.Errorf("%s is taken for EEG: %v", c.Name, c.IsEEG())
		}
		if p := standardPosition(c.Name); c.IsEEG() && math.Hypot(p.X-c.Position.X, p.Y-c.Position.Y) > 0.08 {
			t.Errorf("%s is at %v in the file, and at %v by its name", c.Name, c.Position, p)
		}
	}
}

var smallValues = []float64{1, 2, 3, 4, 5, 6}

// smallSet returns a set of 1 channel, 3 samples and 2 trials, with its fields as variables.
func smallSet(data *matfile.Array) []byte {
	scalar := func(v float64) *matfile.Array { return matfile.NewNumeric([]float64{v}, 1, 1) }
	arrays := []*matfile.Array{
		scalar(1), scalar(3), scalar(2), scalar(100), scalar(-0.01), data,
		matfile.NewObject("s", []string{"labels", "theta", "radius"}, matfile.NewText("E1"), scalar(-90), scalar(0.25)),
		matfile.NewObject("s", []string{"nosedir"}, matfile.NewText("+Y")),
		matfile.NewObject("s", []string{"type", "latency"}, scalar(7), scalar(6)),
	}
	for i, name := range strings.Fields("nbchan pnts trials srate xmin data chanlocs chaninfo event") {
		arrays[i].Name = name
	}
	var file bytes.Buffer
	if err := matfile.Write5(&file, false, arrays...); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func TestValuesInsideOrBesideTheSet(t *testing.T) {
	folder := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	inside := write("inside.set", smallSet(matfile.NewNumeric(smallValues, 1, 3, 2)))
	renamed := write("new.set", smallSet(matfile.NewText(`C:\data\old.fdt`)))
	_, err := ReadSet(renamed)
	testkit.WantError(t, err, "old.fdt, which is not there")
	write("new.fdt", make([]byte, 20))
	_, err = ReadSet(renamed)
	testkit.WantError(t, err, "has 20 bytes, but 1×3×2 values take 24")

	var values bytes.Buffer
	if err := (rawarray.Layout{Type: rawarray.Float32, Shape: []int{6}}).Write(&values,
		[]float64{1, 3, 5, 2, 4, 6}); err != nil {
		t.Fatal(err)
	}
	write("new.fdt", values.Bytes())
	for _, path := range []string{inside, renamed} {
		r := testkit.Must(ReadSet(path))
		p, e := r.Channels[0].Position, r.Events[0]
		if !slices.Equal(r.Data.Values(), smallValues) || math.Hypot(p.X, p.Y-0.5) > 1e-12 || e.Trial != 1 ||
			e.Time != 10 ||
			e.Fields["type"] != "7" {
			t.Errorf("%s: values %v, position %v, event %v", path, r.Data.Values(), p, e)
		}
	}
}

func FuzzReadSet(f *testing.F) {
	testkit.CapMemory(f)
	f.Add(smallSet(matfile.NewNumeric(smallValues, 1, 3, 2)))
	f.Add(testkit.Must(os.ReadFile(filepath.Join("testdata", "mne_dropped.set"))))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte) {
		r, err := readSet(
			io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), filepath.Join(folder, "x.set"),
		)
		if err != nil {
			return
		}
		groups, _ := r.Groups("type")
		if p, err := Prepare(t.Context(), r, Options{Groups: groups, Average: true}); err == nil &&
			len(p.Channels) != p.Tensor.Shape()[0] {
			t.Error("the channels do not match the tensor")
		}
	})
}
