package polyad

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// requestOf reads a line such as "cp x.npy rank=2 offsets=true". It has one thread, and float64 passes.
func requestOf(line string) Request {
	words := strings.Fields(line)
	var request Request
	for _, command := range Commands() {
		if command.Name == words[0] {
			request = command.New()
		}
	}
	options := optionsOf(request)
	for _, word := range append([]string{"data=" + words[1], "threads=1", "precision=64"}, words[2:]...) {
		name, value, _ := strings.Cut(word, "=")
		if err := options.find(name).Set(value); err != nil {
			panic(err)
		}
	}
	return request
}

// onProcesses runs a line on n simulated processes, and returns the first one's result.
// As under a launcher, a failure of one ends them all. Progress is told of the last one's.
func onProcesses(t *testing.T, n int, line string, progress func(Progress)) (first *Result, err error) {
	t.Helper()
	if n == 1 {
		return Host{Progress: progress}.Run(t.Context(), requestOf(line))
	}
	failure := pool.Try(func() {
		group.Simulate(n, func(g *group.Group) {
			host := Host{Processes: &Processes{everyone: g, plan: &shard.Plan{Group: g}}}
			if g.Rank() == n-1 {
				host.Progress = progress
			}
			result := testkit.Must(host.Run(t.Context(), requestOf(line)))
			if g.Rank() == 0 {
				first = result
			}
		})
	})
	if failure != nil {
		return nil, failure
	}
	return first, nil
}

// noisy returns positive data of rank 2 and some noise, with a share of the cells missing.
func noisy(missing float64, shape ...int) *tensor.Dense {
	random := rand.New(rand.NewPCG(1, 2))
	m := &model.Model{Kind: model.CP, Weights: []float64{9, 5}}
	for _, size := range shape {
		factor := mat.NewDense(size, 2, nil)
		factor.Apply(func(int, int, float64) float64 { return random.Float64() }, factor)
		m.Factors = append(m.Factors, factor)
	}
	return planted.Noisy(m, 0.1, missing)
}

// writeSharedData makes a new folder the working one, and fills it with data.
func writeSharedData(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path string, x tensor.Tensor) {
		testkit.NoError(t, tensorio.Write(path, x, tensorio.WriteOptions{}))
	}
	write("full.npy", noisy(0, 6, 13, 5))
	write("holed.npy", noisy(0.2, 12, 6, 5))
	write("rehearsed.npy", noisy(0, 40, 60, 30))
	write("matrix.npy", noisy(0, 9, 20))
	write("test.tns", testkit.Must(tensor.ToObserved(noisy(0.9, 6, 13, 5))))
	ratings, clicks := noisy(0.4, 6, 13, 5), noisy(0, 30, 20, 5)
	for k, v := range ratings.Values() {
		ratings.Values()[k] = min(5, max(1, math.Round(v)))
	}
	for k, v := range clicks.Values() {
		clicks.Values()[k] = max(0, math.Round(v-3))
	}
	write("ratings.tns", testkit.Must(tensor.ToObserved(ratings)))
	for mode, name := range []string{"user", "item", "day"} {
		axis := tensor.Axis{Name: name}
		for i := range ratings.Shape()[mode] {
			axis.Labels = append(axis.Labels, fmt.Sprint(name, i))
		}
		testkit.NoError(t, ratings.SetAxis(mode, axis))
	}
	testkit.NoError(t, os.Mkdir("parts", 0o700))
	for k := range 3 {
		part := testkit.Must(tensor.Clone(ratings))
		for e := range part.Values() {
			if e%3 != k {
				part.Values()[e] = math.NaN()
			}
		}
		write(fmt.Sprintf("parts/part-%d.parquet", k), testkit.Must(tensor.ToObserved(part)))
	}
	write("clicks.tns", testkit.Must(tensor.ToSparse(clicks)))
	// Only the last process has a hole to fill, which changes the order of its cells.
	last := noisy(0, 6, 5, 40)
	last.Set(math.NaN(), 0, 0, 39)
	testkit.NoError(t, tensorio.Write("fortran.npy", last, tensorio.WriteOptions{Fortran: true}))
}

// sameOutcome compares all that two runs give, but for their times and commands.
func sameOutcome(t *testing.T, got, want *Result) {
	t.Helper()
	options := []cmp.Option{
		cmpopts.EquateApprox(1e-7, 1e-7),
		cmpopts.EquateNaNs(),
		cmpopts.EquateEmpty(),
		cmp.Transformer("values", func(m *mat.Dense) []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }),
		cmp.FilterValues(
			func(a, b *tensor.Dense) bool { return a != nil && b != nil },
			cmp.Transformer("cells", (*tensor.Dense).Values),
		),
		cmpopts.IgnoreFields(model.Run{}, "Command", "Options"),
		cmpopts.IgnoreMapEntries(func(name string, _ any) bool {
			return name == "seconds" || name == "processes" || name == "command" || strings.HasSuffix(name, "_bytes")
		}),
	}
	outcome := func(r *Result) []any { return []any{r.Model, r.Test, r.Summary.Facts, tablesOf(r.Page)} }
	if diff := cmp.Diff(outcome(want), outcome(got), options...); diff != "" {
		t.Errorf("one process (-) and several (+) differ:\n%.3000s", diff)
	}
}

// tablesOf returns the text of a page's tables, and the numbers in its heat maps and its plots of residuals.
func tablesOf(page *report.Page) (contents []any) {
	if page == nil {
		return nil
	}
	for _, section := range page.Sections {
		for _, block := range section.Blocks {
			if table, ok := block.(report.Table); ok {
				contents = append(contents, table.Rows)
			}
		}
	}
	for _, figure := range page.Figures() {
		for _, panel := range figure.Panels {
			switch panel := panel.(type) {
			case report.Scatter:
				contents = append(contents, panel.Points)
			case report.HeatMap:
				contents = append(contents, panel.Values)
			}
		}
	}
	return contents
}

func testProcessesAgree(t *testing.T, line string) {
	t.Run(line, func(t *testing.T) {
		want := testkit.Must(onProcesses(t, 1, line, nil))
		for n := 2; n <= 4; n++ {
			got, err := onProcesses(t, n, line, nil)
			if err != nil {
				t.Fatalf("on %d processes: %v", n, err)
			}
			sameOutcome(t, got, want)
		}
	})
}

// sharedFits each make their sweeps without memory, so that a resumed fit is the same as a whole one.
var sharedFits = []string{
	"cp full.npy center=1",
	"cp full.npy center=2,3 scale=1",
	"cp holed.npy center=1 scale=1,3",
	"cp holed.npy center=2 scale=2",
	"cp ratings.tns center=2 scale=3",
	"cp clicks.tns scale=1,2 transform=log1p",
	"cp full.npy init=svd",
	"cp fortran.npy init=svd",
	"cp ratings.tns init=svd",
	"nmf matrix.npy init=svd",
	"cp full.npy offsets=true",
	"cp holed.npy offsets=true l2=0.01 nonneg=all",
	"cp ratings.tns offsets=true l2=0.01 constraint=2=smooth",
	"cp full.npy test=test.tns",
	"cp ratings.tns test=test.tns",
	"cp clicks.tns test=test.tns",
	"complete ratings.tns l2=0.01 test=test.tns",
	"complete holed.npy l2=0.01 offsets=false",
	"complete parts modes=user,item,day value=value l2=0.01 test=parts/part-1.parquet",
	"cp parts modes=user,item,day value=value absent=missing weights=parts:value",
	"cp parts/part-0.parquet shards=parts/part-2.parquet modes=item,user",
	"cp parts modes=user,item test=parts/part-1.parquet",
}

func TestProcessesGiveTheOutcomeOfOne(t *testing.T) {
	writeSharedData(t)
	for _, line := range sharedFits {
		testProcessesAgree(t, line+" rank=2 starts=1 tol=0 max-iter=8")
	}
	for _, line := range []string{
		"cp full.npy",
		"cp rehearsed.npy starts=1",
		"cp full.npy nonneg=all",
		"cp ratings.tns offsets=true l2=0.01",
		"complete ratings.tns l2=0.01",
	} {
		testProcessesAgree(t, line+" rank=2")
	}
}

// Its second mode has owners and empty slices, and its first has the most slices.
func TestProcessesThatOwnRowsGiveTheOutcomeOfOne(t *testing.T) {
	t.Chdir(t.TempDir())
	var lines []string
	for index, v := range testkit.Must(tensor.ToObserved(noisy(0.98, 800, 420, 2))).All() {
		lines = append(lines, fmt.Sprintln(2*index[0]+1, 2*index[1]+1, index[2]+1, v))
	}
	testkit.NoError(t, os.WriteFile("long.tns", []byte(strings.Join(lines, "")), 0o600))
	for _, line := range []string{"init=svd", "absent=missing offsets=true l2=0.1", "constraint=2=simplex"} {
		testProcessesAgree(t, "cp long.tns rank=2 starts=1 tol=0 max-iter=3 "+line)
	}
}

// The first mode is the one that is cut.
func TestProcessesPenaliseCountsAsOneDoes(t *testing.T) {
	writeSharedData(t)
	for _, line := range []string{"l1=0.01", "constraint=1=smooth", "constraint=2=smooth"} {
		testProcessesAgree(t, "cp clicks.tns loss=poisson rank=2 starts=1 tol=0 max-iter=4 "+line)
	}
}

func TestAProcessMayHoldOnlyTestCells(t *testing.T) {
	t.Chdir(t.TempDir())
	const test = "4 1 5\n4 2 3\n"
	testkit.NoError(t, os.WriteFile("test.tns", []byte(test), 0o600))
	testkit.NoError(t, os.WriteFile("x.tns", []byte("1 1 1\n1 2 2\n2 1 2\n2 2 5\n3 1 3\n3 2 5\n"+test), 0o600))
	for _, line := range []string{
		"cp x.tns init=svd center=1", "cp x.tns loss=poisson", "complete x.tns l2=0.1", "tucker x.tns init=svd",
	} {
		testProcessesAgree(t, line+" absent=missing test=test.tns rank=1 starts=1 tol=0 max-iter=3 report=page.html")
	}
}

func TestProcessesDrawThePageOfOne(t *testing.T) {
	writeSharedData(t)
	for _, line := range []string{
		"cp holed.npy center=2 scale=1",
		"cp clicks.tns",
		"cp clicks.tns offsets=true",
		"nmf matrix.npy",
		"complete ratings.tns l2=0.01 test=test.tns",
	} {
		testProcessesAgree(t, line+" rank=2 starts=1 tol=0 max-iter=4 report=page.html")
	}
}

func TestProcessesRepeatTheChoicesOfATunedModel(t *testing.T) {
	writeSharedData(t)
	testkit.Must(onProcesses(t, 1, "complete clicks.tns absent=zero rank=2 method=als output=clicks.npz", nil))
	testkit.Must(onProcesses(t, 1, "complete ratings.tns method=als output=ratings.npz", nil))
	testProcessesAgree(t, "complete ratings.tns replay=ratings.npz")
	testProcessesAgree(t, "complete ratings.tns init=ratings.npz")
	testProcessesAgree(t, "complete clicks.tns absent=zero init=clicks.npz")

	const line = "complete clicks.tns absent=zero replay=clicks.npz"
	want := testkit.Must(onProcesses(t, 1, line, nil))
	if want.Model.Run.Tuning == nil {
		t.Fatal("the clicks were neither damped nor summed")
	}
	for n := 2; n <= 4; n++ { // they hide no clicks, and so have no trial to tell of
		sameOutcome(t, &Result{Model: testkit.Must(onProcesses(t, n, line, nil)).Model}, &Result{Model: want.Model})
	}
}

// loseProcess runs a line on n processes until it has saved a partial model, and then loses one of them.
func loseProcess(t *testing.T, n int, line, partial string) {
	t.Helper()
	errLost := errors.New("the process is lost")
	_, err := onProcesses(t, n, line+" max-iter=1000 checkpoint=1ns", func(Progress) {
		if _, err := os.Stat(partial); err == nil {
			panic(errLost)
		}
	})
	if !errors.Is(err, errLost) {
		t.Fatalf("the job ended with %v", err)
	}
}

func TestAFitResumesAfterALostProcess(t *testing.T) {
	writeSharedData(t)
	for k, line := range sharedFits {
		t.Run(line, func(t *testing.T) {
			line += " rank=2 starts=1 method=als tol=0"
			output := fmt.Sprintf(" output=m%d.npz", k)
			partial := fmt.Sprintf("m%d.partial.npz", k)
			loseProcess(t, 2+k%3, line+output, partial)
			line += fmt.Sprint(" max-iter=", testkit.Must(tensorio.ReadModel(partial)).Run.Sweeps+3)
			got := testkit.Must(onProcesses(t, 1+k%4, line+output+" resume=true", nil)).Model
			want := testkit.Must(onProcesses(t, 1, line, nil)).Model
			testkit.Near(t, "the difference", planted.Error(testkit.Must(want.Dense()), got), 0, 1e-8)
		})
	}
}

func TestWhatProcessesCannotDoIsRefusedByName(t *testing.T) {
	writeSharedData(t)
	for line, want := range map[string]string{
		"complete ratings.tns l2=0.1":                     "`rank`: is chosen on a single process only",
		"complete ratings.tns rank=2":                     "`l2`: is chosen on a single process only",
		"complete ratings.tns rank=2 method=gibbs":        "`method`: gibbs cannot fit data that several processes",
		"complete clicks.tns rank=2 l2=0.1 absent=zero":   "`replay`: the damping and contexts",
		"complete holed.npy rank=2 l2=0.1 filled=all.npy": "`filled` runs on a single process only",
		"cp full.npy rank=2 test=-":                       "standard input",
		"cp full.npy rank=2 normalise=1":                  "`normalise`: runs on a single process only",
		"cp full.npy rank=2 test=test.tns min-cells=1=2":  "`min-cells` runs on a single process only",
	} {
		testkit.WantError(t, testkit.ErrorOf(onProcesses(t, 2, line, nil)), want)
	}
}
