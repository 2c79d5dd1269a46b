package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Under an MPI launcher every process runs the same command on its own slices.
// The first alone prints and writes.

// join makes the session one of the launcher's processes, if there are several.
func (s *session) join() (err error) {
	s.everyone, err = group.Join()
	if s.everyone == nil {
		return err
	}
	s.plan = &shard.Plan{Group: s.everyone}
	runtime.GOMAXPROCS(s.everyone.Threads())
	if !s.leads() {
		s.stdout, s.stderr = io.Discard, io.Discard
	}
	// Every process solves for the shared factors, and all must get the same bits.
	if tables := s.everyone.Each(kernel.Active.Balance); slices.Min(tables) != slices.Max(tables) {
		return errors.New("the processes' CPUs have different kernels: set POLYAD_KERNELS to one that all have")
	}
	return nil
}

// leads reports whether this process prints and writes.
func (s *session) leads() bool { return s.everyone.Rank() == 0 }

// checkShared refuses what several processes cannot do together.
func (s *session) checkShared(cmd *cobra.Command) error {
	if s.everyone == nil || cmd.Name() == "version" {
		return nil
	}
	if !slices.Contains([]string{"cp", "nmf"}, cmd.Name()) {
		return usagef("%s runs on a single process only: start it without the launcher", cmd.Name())
	}
	for _, name := range []string{"test", "report", "figures", "side", "similar", "exclude", "symmetric", "same-labels", "adaptive", "consensus"} {
		if cmd.Flags().Changed(name) {
			return usagef("--%s runs on a single process only", name)
		}
	}
	if rank := cmd.Flags().Lookup("rank"); rank != nil && rankValue(rank.Value.String()).auto() {
		return usagef("--rank auto runs on a single process only")
	}
	return nil
}

// leave ends this process's part. After a failure it says why, and ends the others
// too, since they would wait for it for ever.
func (s *session) leave(status int, message string, stderr io.Writer) {
	if status == exitDone || status == exitInterrupted {
		s.everyone.Leave()
		return
	}
	// Most errors strike all processes. The first speaks, unless it has none to tell
	// of; the turns of the later ones come more and more quickly.
	const turn, delivery = time.Second, 200 * time.Millisecond
	rank := s.everyone.Rank()
	if message == "" {
		time.Sleep(time.Minute)
	} else {
		time.Sleep(3 * turn * time.Duration(rank) / time.Duration(rank+2))
	}
	fmt.Fprint(stderr, message)
	if s.everyone != nil {
		time.Sleep(delivery) // launchers drop what they have not passed on
		s.everyone.Abort(status)
	}
}
