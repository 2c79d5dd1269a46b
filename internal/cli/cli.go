// Package cli is the polyad command: it turns flags into a request of the root package,
// and the result's summary into text.
//
// The flags and help come from the request's own options. A new command needs only its
// line in usages, a script in testdata, and "go generate ./internal/cli" to rewrite
// docs/commands.md. The examples in its help run as tests.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

//go:generate go test -run TestReferenceIsCurrent -update

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs the process's command line and returns its exit status.
func Main() int {
	memory.LimitHeap()
	memory.PaceCollector()
	signals := catchSignals()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	t := &terminal{stdout: os.Stdout, stderr: os.Stderr}
	status := make(chan int, 1)
	go func() {
		code, message := t.execute(ctx)
		t.leave(code, message)
		status <- code
	}()
	return t.awaitStatus(status, signals, cancel)
}

// execute runs the command, and returns its exit status and any message of failure.
func (t *terminal) execute(ctx context.Context) (status int, message string) {
	if err := t.join(); err != nil {
		return exitFailed, "polyad: " + err.Error() + "\n"
	}
	return t.outcome(rootCommand(t, commandsFor(os.Args[1:])...).ExecuteContextC(ctx))
}

// commandsFor returns only the command that the first word names, if it names one, since to
// declare the flags of them all takes longer than a small fit.
func commandsFor(words []string) []polyad.Command {
	all := polyad.Commands()
	for _, command := range all {
		if len(words) > 0 && words[0] == command.Name {
			return []polyad.Command{command}
		}
	}
	return all
}

func rootCommand(t *terminal, commands ...polyad.Command) *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("groupedFlags", groupedFlags)
	root := &cobra.Command{
		Use:   "polyad",
		Short: "Low-rank models of multi-way data",
		Long: `Polyad fits low-rank models to multi-way data: arrays, sparse tensors and tables.

Modes and indices count from 1, and a mode's name works wherever its number does.
DATA is a file, - for standard input, or example:NAME for simulated data.`,
		Example: `  polyad cp example:fluorescence --rank 3 -o model.npz
  polyad info model.npz`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(t.stdout)
	root.SetErr(t.stderr)
	root.SetUsageTemplate(usageTemplate)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return &polyad.UsageError{Err: err} })
	for _, command := range commands {
		root.AddCommand(newCommand(t, command))
	}
	root.AddCommand(versionCommand(t))
	return root
}

func usagef(format string, args ...any) error {
	return &polyad.UsageError{Err: fmt.Errorf(format, args...)}
}

// outcome returns the exit status of a command, and any message of failure.
func (t *terminal) outcome(cmd *cobra.Command, err error) (status int, message string) {
	if err == nil && !errors.Is(t.printErr, syscall.EPIPE) {
		err = t.printErr
	}
	switch {
	case err == nil:
		return exitDone, ""
	case errors.Is(err, context.Canceled):
		return exitInterrupted, ""
	case errors.Is(err, group.ErrElsewhere):
		return exitFailed, ""
	}
	message = "polyad: " + printable(err.Error())
	if bug, ok := errors.AsType[*pool.Panic](err); ok {
		return exitFailed, fmt.Sprintf("%s\n%s", message, bug.Stack)
	}
	if _, badUsage := errors.AsType[*polyad.UsageError](err); badUsage || !cmd.HasParent() {
		return exitUsage, fmt.Sprintf("%s (see %s --help)\n", message, cmd.CommandPath())
	}
	return exitFailed, message + "\n"
}
