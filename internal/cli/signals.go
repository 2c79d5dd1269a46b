package cli

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
)

// repeatWindow is the time within which further signals count as the first. The program
// timeout signals a process and then its group, and a wrapper may pass on a Ctrl-C that
// the terminal has sent already.
const repeatWindow = 500 * time.Millisecond

// catchSignals returns those that ask the process to end. A closed pipe is not one:
// the work is saved though nobody reads the summary.
func catchSignals() <-chan os.Signal {
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	return signals
}

// awaitStatus returns the exit status. The first signal cancels the run, and waits for it if
// it has work to save. A later one does not wait, unless it is a hang-up, which nobody typed.
func (t *terminal) awaitStatus(status <-chan int, signals <-chan os.Signal, cancel func()) int {
	var first time.Time
	for {
		select {
		case code := <-status:
			return code
		case caught := <-signals:
			if first.IsZero() {
				first = time.Now()
			}
			insisted := time.Since(first) > repeatWindow && caught != syscall.SIGHUP
			if insisted || t.saving.TryLock() {
				atomicfile.Abandon()
				return exitInterrupted
			}
			cancel()
		}
	}
}
