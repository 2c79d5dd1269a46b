package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const module = "github.com/polyad-go/polyad"

var errNotInstalled = errors.New("not installed")

// A program is built from a package of this module, or else found through its
// variable or on PATH.
type program struct{ name, variable, pkg, tags string }

var (
	polyadProgram = program{name: "polyad", pkg: "cmd/polyad"}
	mpiProgram    = program{name: "polyad-mpi", pkg: "cmd/polyad", tags: "mpi"}
	probeProgram  = program{name: "probe", pkg: "bench/probe"}
	mpiexec       = program{name: "mpiexec", variable: "BENCH_MPIEXEC"}
)

// A build is where a program is, or why it is not there.
type build struct {
	path, digest string
	err          error
}

func (b *bench) build(p program) build {
	found, ok := b.builds[p]
	switch {
	case ok || p == program{}:
	case p.pkg != "":
		found = b.compile(p)
	case os.Getenv(p.variable) != "":
		found.path, found.err = exec.LookPath(os.Getenv(p.variable))
	default:
		found.path, found.err = exec.LookPath(p.name)
		if found.err != nil {
			found.err = errNotInstalled
		}
	}
	b.builds[p] = found
	return found
}

func (b *bench) compile(p program) build {
	if p == mpiProgram && b.build(mpiexec).err != nil {
		return b.build(mpiexec)
	}
	path := filepath.Join(b.scratch, p.name+".exe")
	_, err := b.goTool("build", "-buildvcs=false", "-trimpath", "-tags", p.tags, "-o", path, module+"/"+p.pkg)
	if err != nil {
		return build{err: fmt.Errorf("go build: %w", err)}
	}
	f, err := os.Open(path)
	if err != nil {
		return build{err: err}
	}
	defer f.Close()
	digest := sha256.New()
	_, err = io.Copy(digest, f)
	return build{path, fmt.Sprintf("%.6x", digest.Sum(nil)), err}
}

func (b *bench) goTool(args ...string) (string, error) {
	output, _, err := command{threads: threads}.runPath(b.ctx, "go", args...)
	return strings.TrimSpace(output), err
}

// A command says how to start a program.
type command struct {
	program   program
	threads   int // of each process
	processes int // under mpiexec, unless zero
	env       []string
}

// run returns a program's output, with its time and peak memory.
func (c command) run(ctx context.Context, b *bench, args ...string) (string, sample, error) {
	found := b.build(c.program)
	if found.err == nil && c.processes > 0 {
		args = append([]string{"-n", str(c.processes), found.path}, args...)
		found = b.build(mpiexec)
	}
	if found.err != nil {
		return "", sample{}, found.err
	}
	return c.runPath(ctx, found.path, args...)
}

func (c command) runPath(ctx context.Context, path string, args ...string) (string, sample, error) {
	cmd, messages := c.prepare(ctx, path, args)
	start := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return "", sample{}, explain(ctx, err, messages.String())
	}
	return string(output), sample{Wall: time.Since(start).Seconds(), Peak: peakBytes(cmd.ProcessState)}, nil
}

func (c command) prepare(ctx context.Context, path string, args []string) (*exec.Cmd, *bytes.Buffer) {
	cmd := exec.CommandContext(ctx, path, args...)
	messages := new(bytes.Buffer)
	cmd.Env = append(os.Environ(), c.env...)
	cmd.Stderr = messages
	cmd.WaitDelay = time.Second
	for _, name := range []string{"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "GOMAXPROCS"} {
		cmd.Env = append(cmd.Env, name+"="+str(c.threads))
	}
	return cmd, messages
}

// converse starts a program that loads its input once and then answers each
// seed on its standard input with a sample, as a line of JSON.
func (c command) converse(arguments func(*bench) ([]string, error)) runner {
	return func(ctx context.Context, b *bench) iter.Seq2[sample, error] {
		return func(yield func(sample, error) bool) {
			args, err := arguments(b)
			found := b.build(c.program)
			err = cmp.Or(found.err, err)
			if err == nil {
				err = c.ask(ctx, found.path, args, func(s sample) bool { return yield(s, nil) })
			}
			if err != nil {
				yield(sample{}, err)
			}
		}
	}
}

func (c command) ask(ctx context.Context, path string, args []string, more func(sample) bool) error {
	cmd, messages := c.prepare(ctx, path, args)
	seeds, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	var err error
	for seed, answers := 1, json.NewDecoder(output); ; seed++ {
		var s sample
		start := time.Now()
		fmt.Fprintln(seeds, seed) // if the program has ended, Decode says so
		err = answers.Decode(&s)
		s.Wall = time.Since(start).Seconds()
		if err != nil || !more(s) {
			break
		}
	}
	seeds.Close()
	exit := cmd.Wait()
	if err != nil {
		return explain(ctx, cmp.Or(exit, err), messages.String())
	}
	return nil
}

// explain returns the cause of a program's failure, in one line.
func explain(ctx context.Context, err error, messages string) error {
	lines := strings.Split(strings.TrimSpace(messages), "\n")
	cause := lines[0]
	if strings.HasPrefix(cause, "# ") && len(lines) > 1 { // go build names the package first
		cause = lines[1]
	}
	if strings.Contains(messages, "Traceback") {
		cause = lines[len(lines)-1]
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case strings.HasPrefix(cause, "ModuleNotFoundError"):
		return errNotInstalled
	case cause == "":
		return err
	}
	return errors.New(strings.TrimSpace(cause))
}
