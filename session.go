package polyad

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// A session is one run of a request: what it has read, and what it has to say.
type session struct {
	host    Host
	command string
	options *optionSet
	result  *Result
	// inputs lists the files that no output may replace.
	inputs []string
	// readings says how to read the files other than the data.
	readings map[string]*fileReading
	// working is whether the host has been told that there is work to lose.
	working bool
	// opened lists the inputs whose files may stay open until the run ends.
	opened []*tensorio.Input
	// progress is what the host was last shown. Passes are counted on several goroutines.
	progress Progress
	showing  sync.Mutex
}

// spell words the options in a message as the host's users type them.
func (s *session) spell(message string) string {
	if s.host.Spell == nil {
		return message
	}
	return spell.Options(message, s.host.Spell)
}

// notef says what was read, or done to it.
func (s *session) notef(format string, args ...any) {
	if s.host.Note != nil {
		s.host.Note(s.spell(fmt.Sprintf(format, args...)))
	}
}

// savedf says what was written.
func (s *session) savedf(format string, args ...any) {
	s.result.Saved = append(s.result.Saved, fmt.Sprintf(s.spell(format), args...))
}

// warn passes on each warning once.
func (s *session) warn(warnings ...string) {
	for _, warning := range warnings {
		warning = s.spell(warning)
		if slices.Contains(s.result.Warnings, warning) {
			continue
		}
		s.result.Warnings = append(s.result.Warnings, warning)
		if s.host.Warn != nil {
			s.host.Warn(warning)
		}
	}
}

func (s *session) warnf(format string, args ...any) { s.warn(fmt.Sprintf(format, args...)) }

// beginWork tells the host that there is work to lose.
func (s *session) beginWork() {
	if !s.working && s.host.Working != nil {
		s.host.Working()
	}
	s.working = true
}

func (s *session) closeInputs() {
	for _, in := range s.opened {
		_ = in.Close() // nothing was written
	}
}

func (s *session) showProgress(p Progress) {
	s.updateProgress(func(shown *Progress) {
		p.Passes = shown.Passes
		*shown = p
	})
}

func (s *session) showPasses(passes float64) {
	s.updateProgress(func(shown *Progress) {
		shown.Passes = max(shown.Passes, passes)
		if shown.Measure == "" {
			shown.Value = math.NaN()
		}
	})
}

func (s *session) updateProgress(update func(*Progress)) {
	if s.host.Progress == nil {
		return
	}
	s.showing.Lock()
	defer s.showing.Unlock()
	update(&s.progress)
	s.host.Progress(s.progress)
}

func (s *session) showFit(p model.Progress) {
	s.showProgress(Progress{Sweep: p.Sweep, MaxIter: p.MaxIter, Measure: "fit", Value: 1 - p.Error})
}

// summarise sets the result's summary. If describe is nil, it has no lines.
func (s *session) summarise(facts object, describe func(*page)) {
	s.result.Summary.Facts = facts
	s.result.Summary.describe = describe
}
