package polyad

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/tucker"
)

var sharedTuckers = []string{
	"tucker full.npy",
	"tucker full.npy init=random order=3,1,2",
	"tucker full.npy center=2 scale=1",
	"tucker matrix.npy",
	"tucker clicks.tns scale=2",
	"tucker full.npy l2=0.01",
	"tucker full.npy l2=0 test=test.tns",
	"tucker holed.npy l2=0.01 center=1 scale=3",
	"tucker fortran.npy l2=0",
	"tucker ratings.tns l2=0.01 test=test.tns",
	"tucker holed.npy center=2 scale=1 report=page.html",
	"tucker ratings.tns test=test.tns report=page.html",
	"tucker ratings.tns init=svd",
	"tucker clicks.tns report=page.html",
	"tucker clicks.tns test=test.tns",
	"tucker clicks.tns nonneg=all",
	"tucker holed.npy nonneg=all",
	"tucker holed.npy nonneg=1 l2=0.01",
	"tucker full.npy weights=ratings.tns",
	"tucker parts modes=user,item,day value=value absent=missing",
}

func TestProcessesGiveTheTuckerModelOfOne(t *testing.T) {
	writeSharedData(t)
	for _, line := range sharedTuckers {
		testProcessesAgree(t, line+" rank=2 starts=1 tol=0 max-iter=14")
	}
	for _, line := range []string{
		"full.npy rank=2,3,2", "clicks.tns rank=3",
		"full.npy method=hosvd", "full.npy method=hosvd rank=2", "clicks.tns method=hosvd error=0.5",
		"full.npy method=st-hosvd rank=3", "full.npy method=st-hosvd error=0.1 order=2,3,1",
		"full.npy error=0.1", "full.npy error=0.1 method=hooi", "matrix.npy error=0.1", "clicks.tns error=0.4",
	} {
		testProcessesAgree(t, "tucker "+line)
	}
}

// Starts that reach the same model tie but for rounding, so their histories are not compared.
func TestProcessesTakeTuckersDefaultStarts(t *testing.T) {
	writeSharedData(t)
	const line = "tucker holed.npy rank=2"
	want := testkit.Must(onProcesses(t, 1, line, nil)).Details.(*tucker.Result)
	for n := 2; n <= 4; n++ {
		got := testkit.Must(onProcesses(t, n, line, nil)).Details.(*tucker.Result)
		if got.Options.Starts != want.Options.Starts || got.Options.Starts < 2 {
			t.Errorf("%d processes take %d starts, and one takes %d", n, got.Options.Starts, want.Options.Starts)
		}
		testkit.Near(t, "objective", got.Objective/want.Objective, 1, 1e-13)
		testkit.Near(t, "the difference", planted.Error(testkit.Must(want.Model.Dense()), got.Model), 0, 1e-7)
	}
}

// A checkpoint is in standard form, so one process too goes on from it by sweeps of its own.
func TestATuckerFitResumesAfterALostProcess(t *testing.T) {
	writeSharedData(t)
	for k, line := range sharedTuckers {
		t.Run(line, func(t *testing.T) {
			const partial = "m.partial.npz"
			line += " rank=2 starts=1 tol=0 output=m.npz"
			loseProcess(t, 2+k%3, line, partial)
			saved := testkit.Must(os.ReadFile(partial))
			sweeps := testkit.Must(tensorio.ReadModel(partial)).Run.Sweeps + 3
			line += fmt.Sprint(" resume=true max-iter=", sweeps)
			got := testkit.Must(onProcesses(t, 2+(k+1)%3, line, nil))
			testkit.NoError(t, os.WriteFile(partial, saved, 0o600))
			sameOutcome(t, got, testkit.Must(onProcesses(t, 1, line, nil)))
			if got.Model.Run.Sweeps != sweeps {
				t.Errorf("it ends at sweep %d, not %d", got.Model.Run.Sweeps, sweeps)
			}
		})
	}
}

func TestProcessesStartFromAGivenTuckerModel(t *testing.T) {
	writeSharedData(t)
	testkit.Must(onProcesses(t, 1, "tucker ratings.tns rank=2 max-iter=3 output=start.npz", nil))
	for _, line := range []string{"full.npy", "full.npy fix=2", "ratings.tns fix=1", "ratings.tns fix=2"} {
		testProcessesAgree(t, "tucker "+line+" init=start.npz rank=2 tol=0 max-iter=4")
	}
}

// Its singular values fall too far for one Gram matrix, in the cut mode and the others.
func TestProcessesMeetATinyError(t *testing.T) {
	t.Chdir(t.TempDir())
	x := testkit.Must(tensor.NewDense([]int{12, 20, 11}, nil))
	for index := range x.All() {
		x.Set(1/float64(1+index[0]+2*index[1]+3*index[2]), index...)
	}
	testkit.NoError(t, tensorio.Write("x.npy", x, tensorio.WriteOptions{Fortran: true}))
	want := testkit.Must(onProcesses(t, 1, "tucker x.npy error=1e-9", nil)).Model
	for n := 2; n <= 4; n++ {
		got := testkit.Must(onProcesses(t, n, "tucker x.npy error=1e-9", nil)).Model
		if fmt.Sprint(got.Ranks()) != fmt.Sprint(want.Ranks()) || math.Abs(got.Run.Error-want.Run.Error) > 1e-13 {
			t.Errorf("%d processes have ranks %v and error %g, and one has %v and %g",
				n, got.Ranks(), got.Run.Error, want.Ranks(), want.Run.Error)
		}
	}
}

func TestProcessesSketchALargeArrayAsOneDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.NoError(t, tensorio.Write("x.npy", noisy(0, 100, 110, 100), tensorio.WriteOptions{}))
	testProcessesAgree(t, "tucker x.npy error=0.11")
}

// The data is too large to be made dense, and most slices of its two long modes are empty.
func TestProcessesLeaveOutEmptySlicesAsOneDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	var lines []string
	random := rand.New(rand.NewPCG(1, 2))
	for index, v := range noisy(0, 10, 8, 4).All() {
		if random.Float64() < 0.7 {
			lines = append(lines, fmt.Sprintln(60*index[0]+1, 75*index[1]+1, index[2]+1, v))
		}
	}
	testkit.NoError(t, os.WriteFile("x.tns", []byte(strings.Join(lines, "")), 0o600))
	for _, line := range []string{"error=0.5", "method=hosvd rank=2", "rank=2", "rank=2 absent=missing starts=1"} {
		testProcessesAgree(t, "tucker x.tns "+line)
	}
}

func TestWhatProcessesCannotDoForTuckerIsRefusedByName(t *testing.T) {
	writeSharedData(t)
	for line, want := range map[string]string{
		"tucker holed.npy rank=2 method=sgd":      "`method`: sgd cannot fit data that several processes",
		"tucker full.npy rank=2 normalise=1":      "`normalise`: runs on a single process only",
		"tucker full.npy rank=2 side=1=other.csv": "`side` runs on a single process only",
	} {
		testkit.WantError(t, testkit.ErrorOf(onProcesses(t, 2, line, nil)), want)
	}
}
