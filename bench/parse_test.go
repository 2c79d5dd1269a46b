package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }

func TestPeerTimings(t *testing.T) {
	for name, c := range map[string]struct {
		timing timing
		output string
		want   float64
	}{
		"SPLATT": {splattTiming, `  its =   1 (0.040s)  fit = 0.09379  delta = +9.3792e-02
     mode = 1 (0.500s)
  its =   2 (0.032s)  fit = 0.34518  delta = +2.5139e-01
  CPD                 0.900s`, 0.036},
		"completion": {completionTiming,
			`epoch:   1   loss: 5.50407e+06   RMSE-tr: 2.47138e+00   RMSE-vl: 0.00000e+00   time: 0.064s
  mode: 1 time: 0.019s
epoch:  10   loss: 2.28212e+06   RMSE-tr: 1.59135e+00   RMSE-vl: 0.00000e+00   time: 0.650s`, 0.065},
		"PLANC": {plancTiming,
			"Iter::9::k::16::SIZE::1::algo::6::time::1.31953::relative_error::0.121384\n" +
				"NTF took 1.322 secs.\n", 0.1322},
	} {
		if got, err := c.timing.perSweep(c.output); err != nil || !near(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
		if _, err := c.timing.perSweep("cannot open the file"); err == nil {
			t.Errorf("%s: output with no time was accepted", name)
		}
	}
}

func TestPolyadOutput(t *testing.T) {
	const output = `{"error": 0.25, "objective": -40, "sweeps": 8, "seconds": {"read": 9, "setup": 1, "solve": 2}}`
	released := untilItStops("cp")
	released.program = releasedProgram
	for name, c := range map[string]struct {
		v    invocation
		goal float64
		want sample
	}{
		"a sweep":          {sweeps("cp"), 0, sample{Seconds: 0.25}},
		"error reached":    {toError("cp"), 0.25, sample{Seconds: 3, Reached: 0.25}},
		"error missed":     {toError("cp"), 0.24, sample{Seconds: 3, Reached: 0.25, Missed: true}},
		"objective missed": {toObjective("cp"), -41, sample{Seconds: 3, Reached: -40, Missed: true}},
		"a stand-in":       {released.byObjective(), 0, sample{Seconds: 3, Reached: -40}},
		"process":          {whole("info"), 0, sample{Seconds: 15}},
		"one start":        {rankSweep, 0, sample{Seconds: 0.4}},
	} {
		c.want.Wall = 15
		if got, err := c.v.parse(output, sample{Wall: 15}, c.goal); err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
		}
	}
	for _, output := range []string{"", "fit 0.9", `{}`, `{"error": null, "sweeps": 0, "seconds": {"solve": 2}}`} {
		for _, v := range []invocation{sweeps("cp"), toError("cp")} {
			if got, err := v.parse(output, sample{}, 1); err == nil {
				t.Errorf("%v: %q gave %+v", v.args, output, got)
			}
		}
	}
}

func TestExplain(t *testing.T) {
	for messages, want := range map[string]string{
		"":                                   "exit status 1",
		"polyad: bad rank\nsee the help\n":   "polyad: bad rank",
		"# a/package\nx.go:1: no mpi.h\n":    "x.go:1: no mpi.h",
		"Traceback:\n  line\nValueError: no": "ValueError: no",
		"Traceback:\nModuleNotFoundError: x": "not installed",
	} {
		if got := explain(context.Background(), errors.New("exit status 1"), messages); got.Error() != want {
			t.Errorf("%q: got %q, want %q", messages, got, want)
		}
	}
}

func TestFlagsThatContradict(t *testing.T) {
	t.Setenv("BENCH_WORKLOADS", "folder")
	for _, args := range []string{
		"-tune -results r -doc d", "-rows x -doc d", "-tune", "-print", "-print -tune -results r",
		"-seeds 0", "-rows (", "extra", "-workloads=",
	} {
		if _, err := parseFlags(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
	o, err := parseFlags([]string{"-rows", "^sparse cp/per sweep/text"}, io.Discard)
	if rows := selectRows(targets, o.rows); err != nil || len(rows) != 2 {
		t.Errorf("got %v, %v; want text at two ranks", rows, err)
	}
}

func TestConverters(t *testing.T) {
	var table strings.Builder
	if err := longTable(&table, strings.NewReader("3 1 2 0.5\n")); err != nil ||
		table.String() != "user,item,context,rating\nu3,i1,c2,0.5\n" {
		t.Errorf("got %q, %v", table.String(), err)
	}
	var cube, matrix bytes.Buffer
	values := []float64{1, 2, 3, 4, 5, 6}
	err := errors.Join(
		npy.Write(&cube, rawarray.Layout{Type: rawarray.Uint8, Shape: []int{2, 1, 3}}, values),
		reshaped(2, 2)(&matrix, &cube),
	)
	header, headerErr := npy.ReadHeader(&matrix)
	got, readErr := header.Read(&matrix)
	err = errors.Join(err, headerErr, readErr)
	if err != nil || !slices.Equal(header.Shape, []int{2, 2}) ||
		!slices.Equal(got, values[:4]) {
		t.Errorf("got %v of shape %v, %v", got, header.Shape, err)
	}
}

func TestNarrowedRoundsEveryValue(t *testing.T) {
	var wide, narrow bytes.Buffer
	layout := rawarray.Layout{Type: rawarray.Float64, Shape: []int{1, 2}}
	if err := npy.Write(&wide, layout, []float64{0.1, -3}); err != nil {
		t.Fatal(err)
	}
	if err := narrowed(&narrow, &wide); err != nil {
		t.Fatal(err)
	}
	header := testkit.Must(npy.ReadHeader(&narrow))
	if got := testkit.Must(header.Load(&narrow)).Float32; !slices.Equal(got, []float32{0.1, -3}) {
		t.Errorf("the values are %v", got)
	}
}

func TestEveryCarriedRowHasItsRatio(t *testing.T) {
	for _, r := range selectRows(targets, regexp.MustCompile("")) {
		if r.standIn != nil && strings.Contains(r.standIn(r.problem)[0].setting, " 0 ×") {
			t.Errorf("%s has no ratio", r)
		}
	}
}
