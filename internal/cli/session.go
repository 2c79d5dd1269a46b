package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"text/tabwriter"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting/shard"
)

// A session is one run of a command: where it prints, and what it has read.
type session struct {
	stdout, stderr io.Writer
	json, quiet    bool
	printErr       error

	// inputs lists the files that no output may replace.
	inputs   []string
	warnings []string

	// everyone is the launcher's processes, and plan shares the data among them.
	// Both are nil for a process on its own.
	everyone *group.Group
	plan     *shard.Plan

	// saving is held from when there is work to lose. Until then, a signal ends
	// the process at once.
	saving    sync.Mutex
	protected bool
}

// protect makes a signal wait for the command to end.
func (s *session) protect() {
	if !s.protected {
		s.saving.Lock()
		s.protected = true
	}
}

// notef says what was read or written, beside the results or out of their way.
func (s *session) notef(format string, args ...any) {
	line := printable(spell.Options(fmt.Sprintf(format, args...), spell.Flag))
	switch {
	case s.quiet:
	case s.json:
		fmt.Fprintln(s.stderr, line)
	default:
		_, s.printErr = fmt.Fprintln(s.stdout, line)
	}
}

func (s *session) warn(warnings ...string) {
	for _, warning := range warnings {
		warning = spell.Options(warning, spell.Flag)
		s.warnings = append(s.warnings, warning)
		fmt.Fprintln(s.stderr, "warning:", printable(warning))
	}
}

// An object is a command's result under --json.
type object map[string]any

// print writes a command's result, as JSON or as describe words it.
func (s *session) print(result object, describe func(*page)) error {
	if s.json {
		result["warnings"] = append([]string{}, s.warnings...)
		return json.NewEncoder(s.stdout).Encode(result)
	}
	if s.quiet || describe == nil {
		return nil
	}
	p := &page{tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)}
	describe(p)
	return p.w.Flush()
}

// defined returns v, or for JSON's null nil if v is not finite.
func defined(v float64) any {
	if !numbers.Finite(v) {
		return nil
	}
	return v
}
