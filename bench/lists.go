package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// The rows on lists run on models, which polyad first fits to logs of clicks.

var (
	clickLog = made("clicks.tns")
	// Each of these has the same 20,000 items.
	shortLog = madeUpLog("100,000 events", 100_000, 100_000)
	longLog  = madeUpLog("10 million events", 10_000_000, 100_000)
	fewUsers = madeUpLog("100,000 events of 1,000 users", 100_000, 1000)

	allLists = onModel("recommend", "--all").saving("lists.csv")
	oneList  = onModel("recommend", "--for", "1=1")
)

var listTargets = []target{
	{
		name: "Lists for all users", measure: wholeRun, must: 2, aim: 4, problems: []problem{{clickLog, "32", 12}},
		peers: python("float32 product and argpartition in NumPy", "lists", ""), ours: allLists,
	},
	oneListTarget(longLog, shortLog),
	oneListTarget(longLog.named("10 million events of 100,000 users"), fewUsers),
}

// oneListTarget allows a long log 1.5 times the time of a short one.
func oneListTarget(long, short input) target {
	return target{
		name: "One user's list", measure: wholeRun, must: 0.67, aim: 0.91, problems: []problem{{long, "32", 1}},
		peers: oneListOf(short), ours: oneList,
	}
}

var wholeRun = measure{name: "whole run", figure: leastSeconds}

func (in input) named(name string) input {
	in.name = name
	return in
}

// madeUpLog returns an input of events, in which a few items are far more popular than most.
func madeUpLog(name string, events, users int) input {
	const items = 20_000
	return clickLog.named(name).as(fmt.Sprintf("log%d-%d.tns", events, users), func(w io.Writer, _ io.Reader) error {
		rng := rand.New(rand.NewPCG(1, 0))
		lines := bufio.NewWriter(w)
		fmt.Fprintln(lines, users, items, 1) // so that the shape is whole
		for e := range events - 1 {
			share := rng.Float64()
			fmt.Fprintln(lines, 1+e%users, 1+int(items*share*share), 1)
		}
		return lines.Flush()
	})
}

// onModel times the process of a command that is given the model of a problem.
func onModel(args ...string) invocation {
	v := whole(args...)
	v.takesModel = true
	return v
}

func (v invocation) saving(file string) invocation {
	v.output = file
	return v
}

// oneListOf is the peer that makes one user's list from the model of another log.
func oneListOf(log input) contenders {
	return func(p problem) []job {
		p.input = log
		j := oneList.job(p, record{})
		j.setting = log.name
		return []job{j}
	}
}

// model returns where a problem's model is, fitting it on first use.
func (b *bench) model(ctx context.Context, p problem) (string, error) {
	data, err := b.path(p.input)
	if err != nil {
		return "", err
	}
	path := filepath.Join(b.scratch, filepath.Base(data)+p.rank+".npz")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	// Only complete keeps the records of so many cells, and from a start it tunes nothing.
	polyad := command{program: polyadProgram, threads: threads}
	start := path + ".start.npz"
	_, _, err = polyad.run(ctx, b, "cp", data, "--rank", p.rank, "--starts", "1", "--max-iter", "10", "-o", start)
	if err == nil {
		_, _, err = polyad.run(ctx, b, "complete", data, "--absent", "zero", "--init", start, "-o", path)
	}
	return path, err
}
