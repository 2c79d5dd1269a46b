package main

import (
	"context"
	"errors"
	"iter"
	"log"
	"math"
	"time"
)

// A job is one program at one setting on one problem. Rows that read different
// figures from the same job share its runs.
type job struct {
	tool, setting string
	problem       problem
	variant       string  // whatever else tells it from other jobs
	program       program // what it runs, if anything
	ours          bool    // whether that is polyad
	runs          runner
}

// A runner makes one run for each seed from 1 on, until it is stopped.
type runner func(context.Context, *bench) iter.Seq2[sample, error]

func (j job) key() string { return join(" | ", j.tool, j.setting, j.variant, j.problem.String()) }

// eachSeed makes a job's runs out of a function that makes one.
func eachSeed(run func(ctx context.Context, b *bench, seed int) (sample, error)) runner {
	return func(ctx context.Context, b *bench) iter.Seq2[sample, error] {
		return func(yield func(sample, error) bool) {
			for seed := 1; yield(run(ctx, b, seed)); seed++ {
			}
		}
	}
}

// A bench runs jobs, each at most once.
type bench struct {
	options
	ctx     context.Context
	scratch string
	journal *journal
	done    map[string]record
	builds  map[program]build
}

// obtain returns a job's record of at most count runs, making them if need be.
func (b *bench) obtain(j job, count int) record {
	r, ok := b.recall(j)
	if ok {
		return r
	}
	r.Started = time.Now().UTC().Truncate(time.Second)
	r.Workloads = b.workloads
	samples, err := b.sample(j, count)
	switch {
	case b.ctx.Err() != nil:
		return r
	case errors.Is(err, errNotInstalled):
		r.Failure = errNotInstalled.Error()
	case err != nil:
		r.Failure = "failed: " + err.Error()
	default:
		r.Samples = samples
	}
	log.Printf("%s: %s", r.Job, r.summary())
	b.done[r.Job] = r
	b.journal.append(r)
	return r
}

// recall returns the record that stands for a job, or a blank one to fill if
// the job is to be run.
func (b *bench) recall(j job) (r record, ok bool) {
	if r, ok := b.done[j.key()]; ok {
		return r, true
	}
	r = record{Job: j.key(), Tool: j.tool, Setting: j.setting}
	old, found := b.journal.records[r.Job]
	if b.print || b.tune && !j.ours {
		if found {
			return old, true
		}
		r.Failure = "not measured"
		return r, true
	}
	if j.ours {
		r.Build = b.build(j.program).digest
	}
	if found && old.Failure == "" && old.Build == r.Build && !b.tune {
		return old, true
	}
	return r, false
}

func (b *bench) sample(j job, count int) (samples []sample, err error) {
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(b.ctx, b.timeout, errors.New("it ran past -timeout"))
	defer cancel()
	spent := 0.0
	for s, err := range j.runs(ctx, b) {
		if err != nil {
			return nil, err
		}
		samples, spent = append(samples, s), spent+s.Wall
		if len(samples) == count || spent+s.Wall > b.patience.Seconds() {
			break
		}
	}
	return samples, nil
}

func (b *bench) count(m measure) int {
	if m.overSeeds {
		return b.seeds
	}
	return b.repeats
}

// evaluate measures a row: every setting of its peer, then polyad.
func (b *bench) evaluate(r row) result {
	best := func(peers contenders) record {
		var records []record
		for _, j := range peers(r.problem) {
			records = append(records, b.obtain(j, b.count(r.measure)))
		}
		return r.measure.best(records)
	}
	res := result{row: r, peer: best(r.peers)}
	if res.peer.Failure == errNotInstalled.Error() && r.standIn != nil {
		res.peer = best(r.standIn)
	}
	if res.peer.Failure != "" && r.ours.stopsAtPeer {
		res.ours.Failure = "no target"
	} else {
		res.ours = b.obtain(r.ours.job(r.problem, res.peer), b.count(r.measure))
	}
	return res
}

// foretell estimates how long the jobs that are still to be run will take.
func (b *bench) foretell(rows []row) time.Duration {
	const startUp = 1 // second, to load an input or an interpreter
	seconds := map[string]float64{}
	for _, r := range rows {
		peers := r.peers(r.problem)
		ours := r.ours.job(r.problem, record{Job: peers[0].key()})
		ours.problem.cost = ours.problem.cost/max(r.aim, 1) + 0.2
		for _, j := range append(peers, ours) {
			_, seen := seconds[j.key()]
			if _, known := b.recall(j); seen || known || b.build(j.program).err != nil {
				continue
			}
			runs := min(float64(b.count(r.measure)), max(1, math.Floor(b.patience.Seconds()/j.problem.cost)))
			seconds[j.key()] = startUp + runs*j.problem.cost
		}
	}
	total := 0.0
	for _, s := range seconds {
		total += s
	}
	return time.Duration(total) * time.Second
}
