package cli

import (
	"os"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestSignalThatComesTwiceWaitsForTheSave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		working := new(terminal)
		working.saving.Lock()
		signals := make(chan os.Signal, 2)
		signals <- syscall.SIGTERM
		signals <- syscall.SIGTERM
		status := make(chan int, 1)
		go func() {
			synctest.Wait()
			status <- exitDone
		}()
		if got := working.awaitStatus(status, signals, func() {}); got != exitDone {
			t.Errorf("the process ended with the status %d before the run did", got)
		}
	})
}
