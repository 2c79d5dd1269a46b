package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	splattProgram     = program{name: "splatt", variable: "BENCH_SPLATT"}
	completionProgram = program{name: "splatt-completion", variable: "BENCH_SPLATT_COMPLETION"}
	tuckerProgram     = program{name: "splatt-tucker", variable: "BENCH_SPLATT_TUCKER"}
	plancProgram      = program{name: "dense_distntf", variable: "BENCH_PLANC"}
)

// A timing finds in a peer's output how long its sweeps took.
type timing struct {
	seconds *regexp.Regexp
	total   bool // one match covers every sweep; else there is one for each
}

var (
	splattTiming     = timing{seconds: regexp.MustCompile(`its = +\d+ \((\d+\.\d+)s\)`)}
	completionTiming = timing{
		seconds: regexp.MustCompile(`epoch: +` + str(sweepCount) + ` .* time: (\d+\.\d+)s`),
		total:   true,
	}
	plancTiming = timing{seconds: regexp.MustCompile(`NTF took (\d+\.\d+) secs`), total: true}
)

func (t timing) perSweep(output string) (float64, error) {
	matches := t.seconds.FindAllStringSubmatch(output, -1)
	sum := 0.0
	for _, m := range matches {
		seconds, _ := strconv.ParseFloat(m[1], 64) // the pattern admits only numbers
		sum += seconds
	}
	switch {
	case sum == 0:
		return 0, errors.New("the output gives no time")
	case t.total:
		return sum / sweepCount, nil
	}
	return sum / float64(len(matches)), nil
}

// compiled is the job of a peer that makes one run a process.
func compiled(j job, c command, t timing, arguments func(b *bench, seed int) ([]string, error)) job {
	j.program = c.program
	j.runs = eachSeed(func(ctx context.Context, b *bench, seed int) (sample, error) {
		if err := b.build(c.program).err; err != nil {
			return sample{}, err
		}
		args, err := arguments(b, seed)
		if err != nil {
			return sample{}, err
		}
		output, s, err := c.run(ctx, b, args...)
		if err == nil {
			s.Seconds, err = t.perSweep(output)
		}
		return s, err
	})
	return j
}

func splatt(tool string, prog program, t timing, p problem, subcommand string, setting ...string) job {
	j := job{tool: tool, setting: strings.Join(setting, " "), problem: p}
	rank, _, _ := strings.Cut(p.rank, ",") // its Tucker has one rank for all modes
	return compiled(j, command{program: prog, threads: threads}, t, func(b *bench, seed int) ([]string, error) {
		path, err := b.path(p.input)
		return append([]string{subcommand, path, "--rank", rank, "--iters", str(sweepCount), "--tol", "0",
			"--threads", str(threads), "--seed", str(seed), "--nowrite"}, setting...), err
	})
}

func splattCP(p problem) []job {
	return []job{
		splatt("SPLATT", splattProgram, splattTiming, p, "cpd", "--csf", "two"),
		splatt("SPLATT", splattProgram, splattTiming, p, "cpd", "--csf", "all"),
	}
}

func splattCompletion(p problem) []job {
	return []job{splatt("SPLATT completion", completionProgram, completionTiming, p, "complete", "--alg", "als")}
}

func splattTucker(p problem) []job {
	modes := strings.Count(p.rank, ",") + 1
	return []job{
		splatt("SPLATT Tucker", tuckerProgram, splattTiming, p, "tucker", "--csf", "2"),
		splatt("SPLATT Tucker", tuckerProgram, splattTiming, p, "tucker", "--csf", str(modes)),
	}
}

// PLANC's numbers for its algorithms.
const (
	plancHALS = 1
	plancALS  = 6
)

// planc runs PLANC with its dimension tree, on threads and on processes. Those
// divide the longest mode.
func planc(algorithm int) contenders {
	return func(p problem) []job {
		on := func(setting string, c command) job {
			j := job{tool: "PLANC", setting: setting, variant: "algorithm " + str(algorithm), problem: p}
			return compiled(j, c, plancTiming, func(b *bench, _ int) ([]string, error) {
				path, sizes, err := b.plancInput(p.input)
				return []string{"-a", str(algorithm), "-i", path, "-k", p.rank, "-t", str(sweepCount), "-e", "1",
					"--dimtree", "1", "-d", spaced(sizes), "-p", spaced(grid(sizes, max(c.processes, 1)))}, err
			})
		}
		return []job{
			on("threads", command{program: plancProgram, threads: threads}),
			on("processes", command{program: plancProgram, threads: 1, processes: threads}),
		}
	}
}

func grid(sizes []int, processes int) []int {
	parts, longest := make([]int, len(sizes)), 0
	for n, size := range sizes {
		parts[n] = 1
		if size >= sizes[longest] {
			longest = n
		}
	}
	if len(parts) > 0 {
		parts[longest] = processes
	}
	return parts
}

func spaced(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }
