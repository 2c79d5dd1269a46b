package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/polyad-go/polyad"
)

// Under an MPI launcher every process runs the same command. The first alone prints.

// join makes this process one of the launcher's, if there are several.
func (t *terminal) join() (err error) {
	t.processes, err = polyad.Join()
	if t.processes.Number() > 0 {
		t.stdout = io.Discard
		t.stderr = io.Discard
	}
	return err
}

// leave ends this process's part. After a failure it says why, and ends the others
// too, since they would wait for it for ever.
func (t *terminal) leave(status int, message string) {
	if status == exitDone || status == exitInterrupted {
		t.processes.Leave()
		return
	}
	time.Sleep(turnToSpeak(t.processes.Number(), message))
	fmt.Fprint(os.Stderr, message)
	if t.processes != nil {
		const delivery = 200 * time.Millisecond // launchers drop what they have not passed on
		time.Sleep(delivery)
		t.processes.Abort(status)
	}
}

// turnToSpeak returns how long a process waits before it tells of its failure. Most
// errors strike all processes. The first speaks, unless it has none to tell of, and the
// turns of the later ones come more and more quickly.
func turnToSpeak(process int, message string) time.Duration {
	if message == "" {
		return time.Minute
	}
	return 3 * time.Second * time.Duration(process) / time.Duration(process+2)
}
