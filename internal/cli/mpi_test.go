package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// A launcher runs the MPI build of the command in a folder of its own.
type launcher struct{ mpiexec, command, dir string }

func newLauncher(t *testing.T) launcher {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the command a second time")
	}
	l := launcher{mpiexec: testkit.Program(t, "mpiexec"), dir: t.TempDir()}
	l.command = filepath.Join(l.dir, "polyad")
	build := exec.CommandContext(t.Context(), "go", "build", "-tags", "mpi,mpicc", "-o", l.command, "../../cmd/polyad")
	build.Env = append(os.Environ(), "CC="+testkit.Program(t, "mpicc"))
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return l
}

// start prepares a command line on n processes. A hang fails at the deadline.
func (l launcher) start(t *testing.T, n int, line string, wrapper ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	words := append(append([]string{"-n", strconv.Itoa(n)}, wrapper...), l.command)
	cmd := exec.CommandContext(ctx, l.mpiexec, append(words, strings.Fields(line)...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.dir, new(bytes.Buffer), new(bytes.Buffer)
	// Open MPI asks leave to run as root, and to start more processes than cores.
	cmd.Env = append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
	return cmd
}

func (l launcher) run(t *testing.T, n int, line string) string {
	t.Helper()
	cmd := l.start(t, n, line)
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s on %d processes: %v\n%s", line, n, err, cmd.Stderr)
	}
	return fmt.Sprint(cmd.Stdout)
}

type sharedResult struct {
	Error             float64
	Processes, Sweeps int
	Reduced           int `json:"reduced_bytes"`
}

func (l launcher) fit(t *testing.T, n int, line string) (r sharedResult, m *model.Model) {
	t.Helper()
	err := json.Unmarshal([]byte(l.run(t, n, line+" --threads 1 --json -o m.npz")), &r) // fails if two processes print
	if err == nil {
		m, err = tensorio.ReadModel(filepath.Join(l.dir, "m.npz"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return r, m
}

func (l launcher) write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sameModel(t *testing.T, what string, got, want *model.Model) {
	t.Helper()
	same := floats.EqualApprox(got.Weights, want.Weights, 1e-9)
	if want.Core != nil {
		same = same && floats.EqualApprox(got.Core.Values(), want.Core.Values(), 1e-9)
	}
	for mode, f := range want.Factors {
		same = same && mat.EqualApprox(got.Factors[mode], f, 1e-9)
	}
	if !same {
		t.Errorf("%s: the models differ, with weights %v and %v", what, got.Weights, want.Weights)
	}
}

// entries lists some of the cells of a 5×n×4 tensor of counts.
func entries(n int) (lines []string) {
	for k := range 5 * n * 4 {
		if i, j := k%5, k/5%n; (k*k+j)%7 > 1 {
			lines = append(lines, fmt.Sprintln(i+1, j+1, k/5/n+1, 1+(i+1)*(j%3)+k*k%4))
		}
	}
	return lines
}

func TestMPI(t *testing.T) {
	l, lines := newLauncher(t), entries(11)
	l.write(t, "x.tns", strings.Join(lines, ""))
	l.write(t, "a.tns", strings.Join(lines[:9], ""))
	l.write(t, "b.tns", strings.Join(lines[9:], ""))
	l.run(t, 1, "convert x.tns x.npy --fortran")
	l.run(t, 1, "convert x.tns x.parquet")
	l.run(t, 1, "generate --shape 3,3,3,3 --rank 2 -o short.npy")
	l.run(t, 1, "generate --shape 9,14 --rank 2 --factors rand --noise 0.01 -o matrix.npy")
	const sweeps = " --rank 2 --starts 1 --tol 0 --max-iter 4"

	t.Run("processes give the model of one", func(t *testing.T) {
		for line, counts := range map[string][]int{
			"cp x.npy": {2, 3, 4}, "cp x.tns": {2, 3, 4}, "cp short.npy": {4}, "cp a.tns b.tns": {3},
			"cp x.tns --absent missing": {2}, "cp x.tns --nonneg --constraint 2=smooth": {2},
			"cp x.npy --weights x.tns": {2}, "cp x.tns --loss poisson": {2}, "nmf matrix.npy": {2},
			"tucker x.npy": {2}, "tucker x.tns --absent missing": {3},
			"cp x.npy --center 2 --scale 1 --offsets --init svd --test a.tns --report page.html": {3},
			"complete x.parquet --modes 1,2,3 --value 4 --l2 0.1":                                {2},
		} {
			_, want := l.fit(t, 1, line+sweeps)
			for _, n := range counts {
				r, got := l.fit(t, n, line+sweeps)
				sameModel(t, line, got, want)
				if r.Processes != min(n, 11) && line != "cp short.npy" {
					t.Errorf("%s: %d of %d processes had slices", line, r.Processes, n)
				}
			}
		}
	})
	t.Run("stochastic steps do as well", func(t *testing.T) {
		const line = "cp x.tns --absent missing --rank 1 --method sgd --starts 1 --max-iter 15"
		one, _ := l.fit(t, 1, line)
		if two, _ := l.fit(t, 2, line); two.Error > 1.05*one.Error {
			t.Errorf("the error is %g, and %g on one process", two.Error, one.Error)
		}
	})
	t.Run("the longest mode's rows are not exchanged", func(t *testing.T) {
		const line, rank, others = "cp x.tns --method als --rank 3 --starts 1 --tol 0 --max-iter ", 3, 5 + 4
		short, _ := l.fit(t, 2, line+"2")
		long, _ := l.fit(t, 2, line+"3")
		if got, want := long.Reduced-short.Reduced, 8*(rank*others+3*rank*rank+2); got != want {
			t.Errorf("a sweep sums %d bytes, want %d", got, want)
		}
	})
	t.Run("an error ends the job", func(t *testing.T) {
		l.write(t, "bad.tns", strings.Join(lines[:100], "")+"1 2 x 4\n")
		for line, message := range map[string]string{
			"cp bad.tns --rank 2": "bad.tns: line 101", "rank x.npy": "rank runs on a single process",
			"cp x.npy --rank 2 --clr 1":        "--clr: runs on a single process",
			"cp example:fluorescence --rank 2": "polyad convert example:fluorescence",
			"cp none.tns --rank 2":             "polyad: none.tns: no such file",
		} {
			cmd := l.start(t, 2, line)
			if _, failed := errors.AsType[*exec.ExitError](cmd.Run()); !failed ||
				strings.Count(fmt.Sprint(cmd.Stderr), message) != 1 {
				t.Errorf("%s printed %q", line, cmd.Stderr)
			}
		}
	})
	t.Run("a job that loses a process resumes", func(t *testing.T) { l.killAndResume(t) })
}

func (l launcher) killAndResume(t *testing.T) {
	const line = "cp x.tns --rank 2 --method als --starts 1 --tol 0"
	cmd := l.start(
		t, 2, line+" --max-iter 100000000 --checkpoint 1ms -o m.npz", "sh", "-c", `echo $$ >> pids; exec "$0" "$@"`,
	)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	partial := filepath.Join(l.dir, "m.partial.npz")
	for range 6000 {
		if _, err := os.Stat(partial); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	pids, _ := os.ReadFile(filepath.Join(l.dir, "pids"))
	var pid int
	if _, err := fmt.Sscan(string(pids), &pid); err != nil {
		t.Fatal(err)
	}
	if process, err := os.FindProcess(pid); err != nil || process.Kill() != nil {
		t.Fatalf("cannot kill process %d", pid)
	}
	if exit, failed := errors.AsType[*exec.ExitError](cmd.Wait()); !failed || !exit.Exited() {
		t.Fatalf("the job ended with %v", exit)
	}
	saved, err := tensorio.ReadModel(partial)
	if err != nil {
		t.Fatal(err)
	}
	sweeps := fmt.Sprint(" --max-iter ", saved.Run.Sweeps+3)
	_, got := l.fit(t, 3, "cp x.tns --resume"+sweeps)
	_, want := l.fit(t, 1, line+sweeps)
	sameModel(t, "resumed", got, want)
}
