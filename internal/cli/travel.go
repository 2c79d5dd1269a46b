package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

type travelJob struct {
	*fitJob
	options travel.Options
	columns travel.Columns
	query   travel.Query
	// The job's own --test is for cells with values.
	linksFile, recentFile, testFile, departure string
	recent, tested                             *travel.Trips
}

func travelCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "travel TRIPS|MODEL",
		Short: "Estimate the travel time of a path from map-matched trips",
		Long: `Complete the link × driver × time-slot tensor of some trips by a Tucker model that
is coupled to the links' features and to the traffic. Estimate a path by the best
concatenation of sub-paths that others drove and of completed links.

TRIPS is a table with a row for each link passed. Given the saved MODEL instead,
take in recent trips, answer a query or score test trips, with no new fit.

example:city is six simulated days with their links. After --recent or --test it
is the seventh.`,
		Example: `  polyad travel example:city --test example:city -o city.npz
  polyad travel city.npz --path j1-j2,j2-j3,j3-j10 --driver driver7 --depart 08:30
  polyad travel city.npz --recent example:city -o today.npz`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeData,
	}
	j := new(travelJob)
	j.register(cmd)
	j.fitJob = newFitJob(
		s,
		cmd,
		only(
			"header", "sheet", "encoding", "zone", "date-order", "decimal", "output", "checkpoint", "resume", "replay",
		),
	)
	reword(cmd, map[string]string{"output": "save the model, with its trips, in `FILE`, which ends in .npz"})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := j.check(args[0]); err != nil {
			return err
		}
		if isNPZ(args[0]) {
			return j.use(args[0])
		}
		return j.train(args[0])
	}
	return cmd
}

func (j *travelJob) register(cmd *cobra.Command) {
	o, c, usual := &j.options, &j.columns, travel.DefaultColumns()
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		set.StringSliceVar(&j.query.Path, "path", nil, "estimate the path along these `LINKS`")
		set.StringVar(&j.query.Driver, "driver", "", "the `VEHICLE` that drives it (default an average one)")
		set.StringVar(
			&j.departure,
			"depart",
			"",
			"when it sets out: a date and `TIME`, or a time alone for a usual day (default when the last trip ended)",
		)
		set.StringVar(&j.recentFile, "recent", "", "fold in the recent `TRIPS` of this file")
	})
	groupFitting.add(cmd, func(set *pflag.FlagSet) {
		set.VarP(
			(*sizes)(&o.Ranks),
			"rank",
			"r",
			"the core's `SIZES` in links, drivers and slots, or one for all (default 5)",
		)
		set.IntVar(&o.Slots, "slots", travel.DefaultSlots, "cut the day into `N` time slots")
		set.DurationVar(
			&o.HalfLife, "half-life", travel.DefaultHalfLife, "the `TIME` in which a recent trip loses half of its say",
		)
		set.Float64Var(
			&o.Tol, "tol", travel.DefaultTol, "stop when sweeps gain less than this `SHARE`; 0 runs all of --max-iter",
		)
		set.IntVar(&o.MaxIter, "max-iter", travel.DefaultMaxIter, "run at most `N` sweeps")
		seedVar(set, &o.Seed)
		threadsVar(set, &o.Threads)
	})
	groupInput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(
			&j.linksFile, "links", "", "a `FILE` with a row for each link: its id, features and perhaps region",
		)
		set.StringSliceVar(
			&c.Features,
			"features",
			nil,
			"the `COLUMNS` of --links that are features (default those of numbers or a few kinds)",
		)
		set.StringVar(
			&c.Region,
			"region-column",
			"",
			"the `COLUMN` of --links that holds regions (default region, or else each link is its own)",
		)
		set.StringVar(&c.Trip, "trip-column", usual.Trip, "the `COLUMN` of trip ids, which are local to a file")
		set.StringVar(&c.Vehicle, "vehicle-column", usual.Vehicle, "the `COLUMN` of vehicles or drivers")
		set.StringVar(&c.Link, "link-column", usual.Link, "the `COLUMN` of links")
		set.StringVar(
			&c.Enter, "enter-column", usual.Enter, "the `COLUMN` of dates and times at which a link was entered",
		)
		set.StringVar(&c.Seconds, "seconds-column", usual.Seconds, "the `COLUMN` of seconds spent on a link")
	})
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(
			&j.testFile,
			"test",
			"",
			"score the whole `TRIPS` of this file, each from trips that had ended before it began",
		)
	})
}

// check refuses flags that would have no effect.
func (j *travelJob) check(path string) error {
	var errs []error
	switch o := j.options; {
	case min(o.Slots, o.MaxIter) < 1 || o.HalfLife <= 0:
		return usagef("--slots, --half-life and --max-iter must be positive")
	case !(o.Tol >= 0) || o.Threads < 0:
		return usagef("--tol and --threads cannot be negative")
	case j.output != "" && !isNPZ(j.output):
		return usagef("only .npz holds a model with its trips; convert writes its factors in other forms")
	case j.cmd.Flags().Changed("path") && len(j.query.Path) == 0:
		return usagef("--path needs at least one link")
	case isNPZ(path):
		errs = append(errs, j.checkUse())
	}
	if len(j.query.Path) == 0 {
		errs = append(errs, refuse(j.cmd, "a query, which needs --path", "driver", "depart"))
	}
	if j.linksFile == "" {
		errs = append(errs, refuse(j.cmd, "--links", "features", "region-column"))
	}
	if !isTripFile(path) && !isTripFile(j.recentFile) && !isTripFile(j.testFile) && j.linksFile == "" {
		errs = append(
			errs,
			refuse(
				j.cmd,
				"files of trips",
				"trip-column",
				"vehicle-column",
				"link-column",
				"enter-column",
				"seconds-column",
				"header",
				"sheet",
				"encoding",
				"decimal",
			),
		)
	}
	return cmp.Or(errs...)
}

// settings returns the options of the run being replayed, as the flags change them.
func (j *travelJob) settings() (o travel.Options, err error) {
	set, f := j.cmd.Flags(), j.options
	if j.replayed != nil {
		o, err = travel.Replay(j.replayed)
		if err != nil {
			return o, fmt.Errorf("%s: %w", cmp.Or(j.replayPath, j.partialPath()), err)
		}
	}
	given(set, "rank", &o.Ranks, f.Ranks)
	given(set, "slots", &o.Slots, f.Slots)
	given(set, "half-life", &o.HalfLife, f.HalfLife)
	given(set, "tol", &o.Tol, cmp.Or(f.Tol, travel.NoTol))
	given(set, "max-iter", &o.MaxIter, f.MaxIter)
	given(set, "seed", &o.Seed, librarySeed(f.Seed))
	given(set, "threads", &o.Threads, f.Threads)
	o.Links, o.Test = f.Links, j.tested
	o.Progress = func(p model.Progress) { j.progress.show(p.Sweep, p.MaxIter, p.Error) }
	o.Checkpoint, o.CheckpointEvery, o.Resume = j.checkpoints()
	return o, nil
}

func (j *travelJob) train(path string) error {
	// The heap is a few long arrays with no pointers, so collecting often costs little.
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	var trips *travel.Trips
	err := j.readBy(func(path string, _ *inputFlags) (_ *tensorio.Input, err error) {
		trips, err = j.loadHistory(path)
		if err == nil {
			err = j.loadRequests()
		}
		return new(tensorio.Input), err
	}, model.Tucker, path, j.options.Threads)
	if err != nil {
		return err
	}
	o, err := j.settings()
	if err != nil {
		return err
	}
	var unanswered error // which must not lose the fit
	err = j.run(anyModel(model.Tucker), func(ctx context.Context) (fitted, error) {
		r, err := travel.Fit(ctx, trips, o)
		if r == nil {
			return fitted{}, err
		}
		f := fittedTravel(r)
		j.progress.clear()
		if err == nil && j.requested() {
			unanswered = j.serve(context.WithoutCancel(ctx), &f)
		}
		return f, err
	})
	return cmp.Or(err, unanswered)
}

func fittedTravel(r *travel.Result) fitted {
	shape := r.Model.Shape()
	return fitted{
		model:    r.Model,
		warnings: r.Warnings,
		setup:    r.Setup,
		solve:    r.Solve,
		extra: object{
			"observed": r.Observed,
			"missing":  tensor.Size(shape) - float64(r.Observed),
			"undriven": r.Undriven,
		},
		describe: func(p *page) {
			p.linef("Completed %s links × drivers × slots from %s, with a %s core.",
				tensor.FormatShape(shape), spell.Count(r.Observed, "cell"), tensor.FormatShape(r.Model.Ranks()))
			if r.Undriven > 0 {
				p.linef("Estimated %s that nobody drove.", spell.Count(r.Undriven, "link"))
			}
		},
	}
}
