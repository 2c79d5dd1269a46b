package polyad

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
)

// A session is one run of a request: what it has read, and what it has to say.
type session struct {
	host    Host
	command string
	options *optionSet
	result  *Result
	// inputs lists the files that no output may replace.
	inputs []string
	// working is whether the host has been told that there is work to lose.
	working bool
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

func (s *session) showProgress(p Progress) {
	if s.host.Progress != nil {
		s.host.Progress(p)
	}
}

func (s *session) showFit(p model.Progress) {
	s.showProgress(Progress{Sweep: p.Sweep, MaxIter: p.MaxIter, Measure: "fit", Value: 1 - p.Error})
}

// summarise sets the result's summary. If describe is nil, it has no lines.
func (s *session) summarise(facts object, describe func(*page)) {
	s.result.Summary.Facts = facts
	s.result.Summary.describe = describe
}
