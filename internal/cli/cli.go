// Package cli is the polyad command: flags in, summary out. Each command has a
// file of its own, and the mathematics is elsewhere.
//
// A new command needs that file, a line in commands, a script in testdata, and
// "go generate ./internal/cli" to rewrite docs/commands.md. The examples in its
// help run as tests. One that fits a model takes its flags from fitFlags, and
// leaves reading, checkpoints, saving and printing to a fitJob, as cp.go shows.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/internal/kernel"
)

//go:generate go test -run TestReferenceIsCurrent -update

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// commands lists the commands in the order in which help shows them.
func commands(s *session) []*cobra.Command {
	return []*cobra.Command{
		cpCommand(s),
		tuckerCommand(s),
		nmfCommand(s),
		rankCommand(s),
		completeCommand(s),
		predictCommand(s),
		projectCommand(s),
		recommendCommand(s),
		compareCommand(s),
		clusterCommand(s),
		reportCommand(s),
		eemCommand(s),
		eegCommand(s),
		kgCommand(s),
		travelCommand(s),
		infoCommand(s),
		convertCommand(s),
		generateCommand(s),
		versionCommand(s),
	}
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	memory.LimitHeap()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	s := &session{stdout: os.Stdout, stderr: os.Stderr}
	status := make(chan int, 1)
	go func() {
		code, message := s.execute(ctx)
		s.leave(code, message, os.Stderr)
		status <- code
	}()
	for {
		select {
		case code := <-status:
			return code
		case <-signals:
		}
		// Only the first signal waits, and only if there is work to save.
		if ctx.Err() != nil || s.saving.TryLock() {
			atomicfile.Abandon()
			return exitInterrupted
		}
		cancel()
	}
}

// execute runs the command, and returns its exit status and any message of failure.
func (s *session) execute(ctx context.Context) (status int, message string) {
	if err := s.join(); err != nil {
		return exitFailed, "polyad: " + err.Error() + "\n"
	}
	return s.outcome(rootCommand(s).ExecuteContextC(ctx))
}

func rootCommand(s *session) *cobra.Command { return rootOf(s, commands(s)...) }

func rootOf(s *session, commands ...*cobra.Command) *cobra.Command {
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
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			return cmp.Or(usage(kernel.Err), s.checkShared(cmd), checkOutputsDiffer(cmd))
		},
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetUsageTemplate(usageTemplate)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usage(err) })
	root.AddCommand(commands...)
	return root
}

// A usageError is a command line that is wrong whatever the files hold.
type usageError struct{ error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// outcome returns the exit status of a command, and any message of failure.
func (s *session) outcome(cmd *cobra.Command, err error) (status int, message string) {
	if err == nil {
		err = s.printErr
	}
	if bad, ok := errors.AsType[*fitting.OptionError](err); ok {
		err = usagef("--%s: %s", flagBehind(cmd, bad.Option), bad.Reason)
	}
	_, badUsage := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, shard.ErrIdle):
		return exitDone, ""
	case errors.Is(err, context.Canceled):
		return exitInterrupted, ""
	case errors.Is(err, group.ErrElsewhere):
		return exitFailed, ""
	case badUsage || !cmd.HasParent():
		return exitUsage, fmt.Sprintf("polyad: %s (see %s --help)\n",
			printable(spell.Options(err.Error(), spell.Flag)), cmd.CommandPath())
	}
	return exitFailed, "polyad: " + printable(spell.Options(err.Error(), spell.Flag)) + "\n"
}

// flagBehind returns the flag by which the user set an option.
func flagBehind(cmd *cobra.Command, option string) string {
	other := map[string]string{"constraint": "nonneg", "method": "adaptive"}[option]
	if set := cmd.Flags(); !set.Changed(option) && set.Changed(other) {
		return other
	}
	return option
}

// arguments checks a command's arguments against its usage line.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return usagef("too few arguments for %q", cmd.Use)
		}
		if len(args) > most && cmd.Flags().Changed("nonneg") {
			return usagef("too many arguments for %q; to list modes, write --nonneg=1,2", cmd.Use)
		}
		if len(args) > most {
			return usagef("the argument %q is one too many for %q", args[most], cmd.Use)
		}
		return nil
	}
}
