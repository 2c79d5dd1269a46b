package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"

	"github.com/polyad-go/polyad/internal/group"
	"github.com/polyad-go/polyad/internal/shard"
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
	switch line := printable(fmt.Sprintf(format, args...)); {
	case s.quiet:
	case s.json:
		fmt.Fprintln(s.stderr, line)
	default:
		_, s.printErr = fmt.Fprintln(s.stdout, line)
	}
}

func (s *session) warn(warnings ...string) {
	for _, warning := range warnings {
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

// A page is text for people. Neighbouring rows line up in columns.
type page struct{ w *tabwriter.Writer }

func (p *page) linef(format string, args ...any) { p.row(fmt.Sprintf(format, args...)) }

// row writes a line of cells. Floats get six digits.
func (p *page) row(cells ...any) {
	words := make([]string, len(cells))
	for i, cell := range cells {
		if v, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.6g", v)
		}
		words[i] = printable(fmt.Sprint(cell))
	}
	fmt.Fprintln(p.w, strings.Join(words, "\t"))
}

// printable puts text on one line, without the control characters by which a
// label could steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// defined returns v, or for JSON's null nil if v is not finite.
func defined(v float64) any {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return nil
	}
	return v
}

// counted spells a number of things, as in "1 sweep" and "2 sweeps".
func counted(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
