package polyad

import (
	"errors"
	"runtime"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Processes are those that an MPI launcher started. Each runs the same request on its
// own slices, and the first alone writes. A nil *Processes is a process on its own.
type Processes struct {
	everyone *group.Group
	plan     *shard.Plan
}

// Join makes this process one of the launcher's. It returns nil if there are no
// others. The processes run one request, and then each calls Leave or Abort.
func Join() (*Processes, error) {
	everyone, err := group.Join()
	if everyone == nil {
		return nil, err
	}
	p := &Processes{everyone: everyone, plan: &shard.Plan{Group: everyone}}
	runtime.GOMAXPROCS(everyone.Threads())
	// Every process solves for the shared factors, and all must get the same bits.
	if tables := everyone.Each(kernel.Active.Balance); slices.Min(tables) != slices.Max(tables) {
		return p, errors.New("the processes' CPUs have different kernels: set POLYAD_KERNELS to one that all have")
	}
	return p, nil
}

// Number returns this process's number, from 0.
func (p *Processes) Number() int {
	if p == nil {
		return 0
	}
	return p.everyone.Rank()
}

// Leave ends this process's part in a run that went well, or was interrupted.
func (p *Processes) Leave() {
	if p != nil {
		p.everyone.Leave()
	}
}

// Abort ends all of the processes with a status, since the others would wait for ever.
func (p *Processes) Abort(status int) {
	if p != nil {
		p.everyone.Abort(status)
	}
}

// warnOfBinding tells of CPUs that the launcher leaves idle, unless the request chooses its threads.
func (s *session) warnOfBinding() {
	var everyone *group.Group
	if p := s.host.Processes; p != nil {
		everyone = p.everyone
	}
	if warning := everyone.BindingWarning(); warning != "" && !s.options.given("threads") {
		s.warn(warning)
	}
}

// leads reports whether this process writes.
func (s *session) leads() bool { return s.host.Processes.Number() == 0 }

// sharedCommands run on several processes.
var sharedCommands = []string{"cp", "nmf", "tucker", "complete"}

// singleProcessOptions need all of the data in one place.
var singleProcessOptions = []string{
	"filled", "side", "similar", "exclude", "symmetric", "same-labels", "adaptive", "consensus", "group",
	"bootstrap",
}

// checkShared refuses what several processes cannot do together, and warns of a poor launch.
func (s *session) checkShared() error {
	s.warnOfBinding()
	if s.host.Processes == nil {
		return nil
	}
	if !slices.Contains(sharedCommands, s.command) {
		return usagef("%s runs on a single process only: start it without the launcher", s.command)
	}
	if k := slices.IndexFunc(singleProcessOptions, s.options.given); k >= 0 {
		return usagef("`%s` runs on a single process only", singleProcessOptions[k])
	}
	if slices.ContainsFunc(s.options.sources(), func(source *Source) bool { return source.Path == "-" }) {
		return usagef("only one of the processes could read standard input: save it in a file")
	}
	if slices.Contains(s.options.find("rank").Texts(), Auto.String()) {
		return usagef("`rank=auto` runs on a single process only")
	}
	return nil
}
