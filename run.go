package polyad

import (
	"cmp"
	"context"
	"errors"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/internal/kernel"
	"github.com/polyad-go/polyad/tensorio"
)

// A Host is the program round a run: how it hears of the work, and how it words
// options. Every field is optional.
type Host struct {
	// Note is told what each input was understood to be, and what was done to it.
	Note func(note string)
	// Warn is told of each warning as it arises. The result lists them too.
	Warn func(warning string)
	// Progress is called after every sweep of a fit, and during the passes over a file that is read
	// in place. The calls come one at a time, but not always from the same goroutine.
	Progress func(Progress)
	// Working is called once, when the run starts to make something that would be
	// lost if the process ended.
	Working func()
	// Spell words an option for the host's users, with a value unless that is empty.
	Spell func(option, value string) string
	// Illustrate asks for a run's page whenever that would show more than its model
	// alone can, such as scalp maps or the evidence on the rank.
	Illustrate bool
	// Tables holds tables in memory, by the names that stand for them in the options
	// that name a table as text, such as axis: see [Option.TakesTable].
	Tables map[string]*tensorio.Table
	// Processes shares a fit among the processes of an MPI launcher.
	Processes *Processes
}

// Progress is the state of a running fit.
type Progress struct {
	Sweep, MaxIter int
	// Measure names the value, such as "fit". The value is NaN until it is known.
	Measure string
	Value   float64
	// Passes says how many times over a file that is read in place has been read so far.
	Passes float64
}

// Run carries out a request. If ctx ends during a fit, Run saves and returns the
// best model so far, with the context's error. If a late step fails, such as drawing
// the report, it returns what was made before with that error.
func Run(ctx context.Context, request Request) (*Result, error) {
	return Host{}.Run(ctx, request)
}

// Run is [Run] for a host.
func (h Host) Run(ctx context.Context, request Request) (*Result, error) {
	s := &session{host: h, result: new(Result)}
	err := s.explain(s.run(ctx, request))
	if err != nil && s.result.Summary.Facts == nil && s.result.Saved == nil {
		return nil, err
	}
	if facts := s.result.Summary.Facts; facts != nil {
		facts["warnings"] = append([]string{}, s.result.Warnings...)
	}
	return s.result, err
}

func (s *session) run(ctx context.Context, request Request) (err error) {
	defer pool.Recover(&err)
	request, err = copyOf(request)
	if err != nil {
		return err
	}
	s.command = commandOf(request).Name
	s.options = optionsOf(request)
	s.result.Summary.spell = s.spell
	err = cmp.Or(usage(kernel.Err), s.options.check(s.command), s.checkShared())
	if err != nil {
		return err
	}
	s.readings, err = parseReadAs(s.options)
	if err != nil {
		return err
	}
	defer pool.Limit(s.options.threads())()
	defer s.closeInputs()
	s.inputs = s.options.inputFiles()
	err = request.run(ctx, s)
	if errors.Is(err, shard.ErrIdle) { // the other processes do the work
		return nil
	}
	if err == nil {
		s.warnOfUnusedReadings()
	}
	return err
}
