package cli

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

// A twin is a command line, and the request that a Go program would make for it.
type twin struct {
	line    string
	request polyad.Request
}

func twins() []twin {
	fluorescence := polyad.File("example:fluorescence")
	short := polyad.Control{MaxIter: new(5)}
	return []twin{
		{
			"cp example:fluorescence --rank 3 --nonneg=emission --scale sample --exclude sample=S02 --seed 0",
			&polyad.CP{
				Data: fluorescence,
				Rank: 3,
				Fitting: polyad.Fitting{
					Nonneg:  []polyad.Mode{"emission"},
					Scale:   []polyad.Mode{"sample"},
					Control: polyad.Control{Seed: new(uint64(0))},
				},
				Reading: polyad.Reading{Exclude: []string{"sample=S02"}},
			},
		},
		{"cp x.npy --rank auto", &polyad.CP{Data: polyad.File("x.npy"), Rank: polyad.Auto}},
		{
			"cp x.npy --rank 2 --test cells.tns",
			&polyad.CP{Data: polyad.File("x.npy"), Rank: 2, Saving: polyad.Saving{Test: polyad.File("cells.tns")}},
		},
		{
			"cp example:contacts --rank 2 --symmetric 1,2 --max-iter 5",
			&polyad.CP{
				Data:    polyad.File("example:contacts"),
				Rank:    2,
				Fitting: polyad.Fitting{Control: short},
				Reading: polyad.Reading{Symmetric: []polyad.Mode{polyad.ModeAt(0), polyad.ModeAt(1)}},
			},
		},
		{"tucker x.npy --error 0.2", &polyad.Tucker{Data: polyad.File("x.npy"), Error: new(0.2)}},
		{
			"nmf example:grades --rank 3 --loss kl --max-iter 5",
			&polyad.NMF{Data: polyad.File("example:grades"), Rank: 3,
				Fitting: polyad.Fitting{Loss: "kl", Control: short}},
		},
		{
			"complete example:ratings --rank 2 --method als",
			&polyad.Complete{Data: polyad.File("example:ratings"), Rank: 2, Fitting: polyad.Fitting{Method: "als"}},
		},
		{
			"eem study/samples --rank 3 --no-split-half --ex-range 250:400",
			&polyad.EEM{
				Data:        polyad.File("study/samples"),
				Rank:        3,
				NoSplitHalf: true,
				ExRange:     &polyad.Interval{From: 250, To: 400},
			},
		},
		{
			"eeg example:eeg --rank 2 --group type",
			&polyad.EEG{Data: polyad.File("example:eeg"), Rank: 2, Group: "type"},
		},
		{
			"kg example:company --rank 4 --n3 0 --max-iter 5",
			&polyad.KG{Data: polyad.File("example:company"), Rank: new(4), N3: new(0.0), Control: short},
		},
		{"travel example:city --max-iter 5", &polyad.Travel{Data: polyad.File("example:city"), Control: short}},
		{
			"project truth.npz x.npy --mode 2",
			&polyad.Project{Model: polyad.File("truth.npz"), Data: polyad.File("x.npy"), Mode: polyad.ModeAt(1)},
		},
	}
}

// The call's request also goes through JSON, as one from another language does.
func TestCommandAndCallGiveEqualModels(t *testing.T) {
	t.Chdir(t.TempDir())
	mustRun(t, "generate --shape 8,7,6 --rank 2 -o x.npy --truth truth.npz")
	mustRun(t, "eem study --write-example")
	if err := os.WriteFile("cells.tns", []byte("1 1 1 0.5\n8 7 6 0.25\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, twin := range twins() {
		mustRun(t, twin.line+" -o command.npz")
		request := testkit.Must(polyad.DecodeRequest(testkit.Must(polyad.EncodeRequest(twin.request))))
		if !reflect.DeepEqual(request, twin.request) {
			t.Errorf("%s: the request came back from JSON as %+v", twin.line, request)
		}
		result, err := polyad.Run(t.Context(), request)
		if err != nil {
			t.Fatalf("%s: %v", twin.line, err)
		}
		if err := tensorio.WriteModel("call.npz", result.Model); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(testkit.Must(os.ReadFile("command.npz")), testkit.Must(os.ReadFile("call.npz"))) {
			t.Errorf("%s: the command and the call saved different models", twin.line)
		}
	}
}

func mustRun(t *testing.T, line string) {
	t.Helper()
	if status, _, message := inProcess(t, strings.Fields(line)...); status != exitDone {
		t.Fatalf("%s: %s", line, message)
	}
}

func TestEveryCommandHasItsUsage(t *testing.T) {
	for _, command := range polyad.Commands() {
		if len(usages[command.Name].examples) == 0 {
			t.Errorf("%s needs a line in usages, with an example", command.Name)
		}
	}
}
