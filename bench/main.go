// Bench measures this machine, times polyad beside whichever peers are
// installed, and prints the table that docs/performance.md holds. That page
// gives the method and says what the folders must contain.
//
//	go run ./bench -workloads FOLDER -data FOLDER -results FILE
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"time"
)

// threads is how many every program gets.
const threads = 2

type options struct {
	workloads, data, results, doc string
	rows                          *regexp.Regexp
	repeats, seeds                int
	patience, timeout             time.Duration
	list, print, tune, answers    bool
}

func main() {
	log.SetFlags(0)
	o, err := parseFlags(os.Args[1:], os.Stderr)
	if err != nil {
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags(args []string, messages io.Writer) (options, error) {
	o := options{rows: regexp.MustCompile("")}
	set := flag.NewFlagSet("bench", flag.ContinueOnError)
	set.SetOutput(messages)
	set.StringVar(&o.workloads, "workloads", os.Getenv("BENCH_WORKLOADS"),
		"the `folder` of simulated inputs (default $BENCH_WORKLOADS)")
	set.StringVar(&o.data, "data", os.Getenv("BENCH_DATA"), "the `folder` of public data sets (default $BENCH_DATA)")
	set.StringVar(&o.results, "results", "",
		"append each result to this JSON-lines `file`, and keep those that it holds")
	set.StringVar(&o.doc, "doc", "", "also put the whole table between the markers of this Markdown `file`")
	set.Func("rows", "take the rows whose names match this `regexp`, in any letter case", func(s string) (err error) {
		o.rows, err = regexp.Compile("(?i)" + s)
		return err
	})
	set.IntVar(&o.repeats, "repeats", 3, "take the best of this many `runs`")
	set.IntVar(&o.seeds, "seeds", 5, "take times to an answer over this many `seeds`")
	set.DurationVar(&o.patience, "patience", 20*time.Second,
		"make no further run that would take a measurement past this `time`")
	set.DurationVar(&o.timeout, "timeout", 10*time.Minute, "give a measurement up after this `time`")
	set.BoolVar(&o.answers, "answers", false, "make the table of answers on the public data, not that of speed")
	set.BoolVar(&o.list, "list", false, "list the rows and the expected duration, and time nothing")
	set.BoolVar(&o.print, "print", false, "print the table from -results, and time nothing")
	set.BoolVar(&o.tune, "tune", false, "time polyad alone, against the peers' figures in -results, and save nothing")
	if err := set.Parse(args); err != nil {
		return o, err
	}
	err := o.check(set.Args())
	if err != nil {
		fmt.Fprintln(messages, "bench:", err)
	}
	return o, err
}

func (o options) check(rest []string) error {
	switch {
	case len(rest) > 0:
		return fmt.Errorf("unexpected argument %q: choose rows with -rows", rest[0])
	case o.repeats < 1 || o.seeds < 1:
		return errors.New("-repeats and -seeds must be at least 1")
	case o.list && o.print, o.print && o.tune:
		return errors.New("-print goes with neither -list nor -tune")
	case (o.print || o.tune) && o.results == "":
		return errors.New("-print and -tune need -results")
	case o.doc != "" && (o.tune || o.list || o.rows.String() != ""):
		return errors.New("-doc publishes a whole table, so it goes with none of -tune, -list and -rows")
	case o.answers && (o.list || o.tune):
		return errors.New("-answers goes with neither -list nor -tune")
	case o.workloads == "" && !o.print && !o.list && !o.answers:
		return errors.New("-workloads must name the folder that docs/performance.md describes")
	}
	return nil
}

func run(ctx context.Context, o options, out io.Writer) error {
	rows, where := selectRows(targets, o.rows), speedPlace
	if o.answers {
		where = answersPlace
	} else if len(rows) == 0 {
		return errors.New("-rows matches no row; -list names them")
	}
	if o.doc != "" {
		if _, _, err := where.split(o.doc); err != nil {
			return err
		}
	}
	b, err := newBench(ctx, o)
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)

	if o.answers {
		return b.publish(b.answerAll(), where, out)
	}
	if !o.print {
		log.Printf("%d rows; expect about %v", len(rows), b.foretell(rows))
	}
	if o.list {
		for _, r := range rows {
			fmt.Fprintln(out, r)
		}
		return nil
	}
	t := table{tuning: o.tune, machine: b.measureMachine()}
	for _, r := range rows {
		t.results = append(t.results, b.evaluate(r))
	}
	return b.publish(t, where, out)
}

// publish prints a table, and puts it in the page if there is one.
func (b *bench) publish(t fmt.Stringer, where place, out io.Writer) error {
	if err := errors.Join(b.ctx.Err(), b.journal.err); err != nil {
		return err
	}
	fmt.Fprint(out, t)
	if b.doc == "" {
		return nil
	}
	return where.fill(b.doc, t.String())
}

func newBench(ctx context.Context, o options) (b *bench, err error) {
	// These would keep a program from choosing the best code for the CPU.
	for _, name := range []string{"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "POLYAD_KERNELS"} {
		os.Unsetenv(name)
	}
	if o.workloads != "" {
		o.workloads, err = filepath.Abs(o.workloads)
		if err != nil {
			return nil, err
		}
	}
	b = &bench{ctx: ctx, options: o, done: map[string]record{}, builds: map[program]build{}}
	b.journal, err = openJournal(o.results, o.workloads, o.print || o.tune || o.list)
	if err != nil {
		return nil, err
	}
	b.scratch, err = os.MkdirTemp("", "polyad-bench")
	return b, err
}
