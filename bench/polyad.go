package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/polyad-go/polyad/tensor"
)

const (
	sweepCount  = 10   // of a run that times sweeps
	sweepStarts = 5    // for each rank of a rank sweep
	slack       = 1e-5 // the share by which polyad may fall short of a peer's answer
)

// A report is what the benchmark needs of polyad's JSON.
type report struct {
	Sweeps           float64
	Error, Objective *float64
	Seconds          struct{ Setup, Solve float64 }
	Shape            []int
	Compression      float64
}

// An invocation is a way to run polyad on any problem.
type invocation struct {
	command
	args     []string // the subcommand and its flags
	rankFlag string   // empty if it fits nothing
	seconds  func(r report, wall float64) float64
	// answer is "error" or "objective": the measure by which its fit is compared with a peer's.
	answer string
	// stopsAtPeer says that it stops once it has reached the peer's answer.
	stopsAtPeer bool
	// takesModel says that it is given the problem's model in place of its data.
	takesModel bool
	output     string // the scratch file that it saves, if any
}

func fit(seconds func(report, float64) float64, args []string, more ...string) invocation {
	return invocation{
		command:  command{program: polyadProgram, threads: threads},
		args:     slices.Concat(args, more),
		rankFlag: "--rank",
		seconds:  seconds,
		answer:   "error",
	}
}

// sweeps times a fixed number of sweeps.
func sweeps(args ...string) invocation {
	each := func(r report, _ float64) float64 { return r.Seconds.Solve / r.Sweeps }
	return fit(each, args, "--starts", "1", "--tol", "0", "--max-iter", str(sweepCount))
}

// toError times one start until it has reached the peer's error.
func toError(args ...string) invocation {
	v := untilItStops(args...)
	v.stopsAtPeer = true
	return v
}

func toObjective(args ...string) invocation { return toError(args...).byObjective() }

// untilItStops times the setup and the sweeps of one start.
func untilItStops(args ...string) invocation {
	return fit(func(r report, _ float64) float64 { return r.Seconds.Setup + r.Seconds.Solve }, args, "--starts", "1")
}

// tuckerWithin times the setup and the solving of a Tucker model that meets an error.
func tuckerWithin(bound string, threads int) invocation {
	v := byDefault("tucker", "--error", bound, "--threads", str(threads))
	v.rankFlag = ""
	return v
}

// whole times the process of a command that fits nothing.
func whole(args ...string) invocation {
	v := fit(func(_ report, wall float64) float64 { return wall }, args)
	v.rankFlag = ""
	return v
}

var (
	epoch = fit(func(r report, _ float64) float64 { return r.Seconds.Solve },
		[]string{"kg", "--tol", "0", "--max-iter", "1"})
	rankSweep = invocation{
		command: command{program: polyadProgram, threads: threads},
		args:    []string{"rank", "--starts", str(sweepStarts)}, rankFlag: "--ranks",
		seconds: func(r report, _ float64) float64 { return r.Seconds.Solve / sweepStarts },
	}
)

// byObjective is for a loss other than least squares, under which the error says little.
func (v invocation) byObjective() invocation {
	v.answer = "objective"
	return v
}

func (v invocation) onKernels(name string) invocation {
	v.env = []string{"POLYAD_KERNELS=" + name}
	return v
}

func (v invocation) onProcesses(n int) invocation {
	v.program = mpiProgram
	v.processes = n
	v.threads = 1
	return v
}

// oneProcess returns the peer of a distributed fit.
func oneProcess(v invocation) func(problem) []job {
	v.threads = 1
	return func(p problem) []job {
		j := v.job(p, record{})
		j.setting = "one thread"
		return []job{j}
	}
}

// job applies an invocation to a problem. Where the peer has run at fewer seeds
// than polyad, its answers serve as targets in turn.
func (v invocation) job(p problem, peer record) job {
	j := job{tool: "polyad", problem: p, program: v.program, ours: true}
	j.variant = fmt.Sprintf("%s, %d×%d threads",
		join(" ", slices.Concat(v.env, v.args)...), max(v.processes, 1), v.threads)
	if v.stopsAtPeer {
		j.variant += " | to " + peer.Job
	}
	j.runs = eachSeed(func(ctx context.Context, b *bench, seed int) (sample, error) {
		path, err := b.path(p.input)
		if v.takesModel {
			path, err = b.model(ctx, p)
		}
		if err != nil {
			return sample{}, err
		}
		args := append(slices.Clone(v.args), path, "--json")
		goal := 0.0
		if v.output != "" {
			args = append(args, "--output", filepath.Join(b.scratch, v.output))
		}
		if v.rankFlag != "" {
			args = append(args, v.rankFlag, p.rank, "--seed", str(seed), "--threads", str(v.threads))
		}
		if v.stopsAtPeer {
			goal = peer.Samples[(seed-1)%len(peer.Samples)].Reached
			goal += slack * math.Abs(goal)
			args = append(args, "--target-"+v.answer+"="+str(goal))
		}
		output, s, err := v.run(ctx, b, args...)
		if err != nil {
			return s, err
		}
		return v.parse(output, s, goal)
	})
	return j
}

// parse completes a sample from polyad's output.
func (v invocation) parse(output string, s sample, goal float64) (sample, error) {
	var r report
	if err := json.Unmarshal([]byte(output), &r); err != nil {
		return s, fmt.Errorf("the output is not one JSON object: %w", err)
	}
	s.Seconds = v.seconds(r, s.Wall)
	if !(s.Seconds > 0) || math.IsInf(s.Seconds, 0) {
		return s, fmt.Errorf("the output gives %v sweeps in %v s", r.Sweeps, r.Seconds.Solve)
	}
	if r.Compression > 0 {
		s.Model = 8 * tensor.Size(r.Shape) / r.Compression
	}
	reached := r.Error
	if v.answer == "objective" {
		reached = r.Objective
	}
	if !v.stopsAtPeer {
		if reached != nil && v.program == releasedProgram { // which stands in for a peer
			s.Reached = *reached
		}
		return s, nil
	}
	if reached == nil {
		return s, fmt.Errorf("the output gives no %s", v.answer)
	}
	s.Reached, s.Missed = *reached, *reached > goal
	return s, nil
}
