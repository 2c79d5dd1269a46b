package main

import (
	"context"
	"iter"
)

// release is the commit whose ratios to the peers below were measured.
const release = "538c05b"

var (
	releasedProgram  = program{name: "polyad-released", variable: "BENCH_RELEASED"}
	altoProgram      = program{name: "alto-driver", variable: "BENCH_ALTO"}
	altoAPRProgram   = program{name: "alto-apr-driver", variable: "BENCH_ALTO_APR"}
	rcppmlProgram    = program{name: "rcppml-driver", variable: "BENCH_RCPPML"}
	implicitProgram  = program{name: "implicit-driver", variable: "BENCH_IMPLICIT"}
	cmfrecProgram    = program{name: "cmfrec-driver", variable: "BENCH_CMFREC"}
	tuckerMPIProgram = program{name: "tuckermpi-driver", variable: "BENCH_TUCKERMPI"}
)

// driven is a peer behind a program that takes a file and a rank, and answers seeds as the
// Python peers do.
func driven(tool string, driver program) contenders {
	return func(p problem) []job {
		runs := command{program: driver, threads: threads}.converse(func(b *bench) ([]string, error) {
			path, err := b.path(p.input)
			return present([]string{path, p.rank}), err
		})
		return []job{{tool: tool, problem: p, program: driver, runs: runs}}
	}
}

// carried stands in for a peer that is not installed. It times the release, and multiplies
// that by the ratio which the release had to the peer on another machine. The ratios
// are by problem.
func carried(tool string, v invocation, ratios map[string]float64) contenders {
	v.program = releasedProgram
	return func(p problem) []job {
		ratio, j := ratios[p.String()], v.job(p, record{})
		j.tool, j.ours = tool, false
		j.setting = "not installed: carried over as " + str(ratio) + " × the time of polyad " + release
		timed := j.runs
		j.runs = func(ctx context.Context, b *bench) iter.Seq2[sample, error] {
			return func(yield func(sample, error) bool) {
				for s, err := range timed(ctx, b) {
					s.Seconds *= ratio
					if !yield(s, err) {
						return
					}
				}
			}
		}
		return []job{j}
	}
}
