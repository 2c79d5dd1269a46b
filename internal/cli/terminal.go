package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensorio"
)

// A terminal is where one run of the command prints. It hosts the request.
type terminal struct {
	stdout, stderr io.Writer
	json, quiet    bool
	printErr       error
	progress       *progress

	// processes is nil for a process on its own.
	processes *polyad.Processes
	// saving is held from when there is work to lose. Until then, a signal ends
	// the process at once.
	saving sync.Mutex
}

// call runs a request, and shows what it reads and how far it is.
func (t *terminal) call(ctx context.Context, request polyad.Request) (*polyad.Result, error) {
	t.progress = t.newProgress()
	defer t.progress.clear()
	host := polyad.Host{
		Note:      t.note,
		Warn:      t.warn,
		Progress:  t.progress.show,
		Working:   t.saving.Lock,
		Spell:     spell.Flag,
		Processes: t.processes,
	}
	return host.Run(ctx, request)
}

// run runs a request, and prints its summary and what it saved.
func (t *terminal) run(ctx context.Context, request polyad.Request) error {
	result, err := t.call(ctx, request)
	if result != nil {
		t.printResult(result)
	}
	return err
}

// runForTable is run for a table on standard output, from which it keeps the rest.
func (t *terminal) runForTable(ctx context.Context, request polyad.Request) error {
	table := t.stdout
	t.stdout = t.stderr
	result, err := t.call(ctx, request)
	if err != nil {
		return err
	}
	t.printErr = tensorio.PrintTable(table, result.Tables["output"]...)
	t.printResult(result)
	return nil
}

func (t *terminal) printResult(result *polyad.Result) {
	t.print(result.Summary.Facts, result.Summary.Lines)
	for _, sentence := range result.Saved {
		t.note(sentence)
	}
}

// note says what was read or written, beside the results or out of their way.
func (t *terminal) note(note string) {
	switch {
	case t.quiet:
	case t.json:
		fmt.Fprintln(t.stderr, printable(note))
	default:
		_, err := fmt.Fprintln(t.stdout, printable(note))
		t.printErr = cmp.Or(t.printErr, err)
	}
}

func (t *terminal) warn(warning string) {
	t.progress.clear()
	fmt.Fprintln(t.stderr, "warning:", printable(warning))
}

// print writes a summary, if there is one, as JSON or as lines for people.
func (t *terminal) print(facts map[string]any, lines func() [][]string) {
	switch {
	case facts == nil:
	case t.json:
		t.printErr = cmp.Or(t.printErr, json.NewEncoder(t.stdout).Encode(facts))
	case !t.quiet:
		t.printErr = cmp.Or(t.printErr, PrintLines(t.stdout, lines()))
	}
}
