package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"
)

// unfinished holds the names of the temporary files in use.
var unfinished = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// Abandon removes what the writes in progress have made so far, and stops them
// for good. It is for a process that is about to exit.
func Abandon() {
	unfinished.Lock()
	for name := range unfinished.names {
		_ = os.Remove(name)
	}
}

// atomically runs a step that [Abandon] must not cut short.
func atomically(step func() error) error {
	unfinished.Lock()
	defer unfinished.Unlock()
	return step()
}

// reserve returns an unused name in folder, to be given to release.
func reserve(folder string) string {
	name := filepath.Join(folder, ".polyad-"+rand.Text()[:12]+".tmp")
	unfinished.Lock()
	defer unfinished.Unlock()
	unfinished.names[name] = true
	return name
}

// release removes whatever still has the name.
func release(name string) {
	unfinished.Lock()
	defer unfinished.Unlock()
	_ = os.Remove(name)
	delete(unfinished.names, name)
}

// A draft is a file that is being written. Where the system allows, it has no
// name until it is whole, so that even a killed process leaves nothing behind.
type draft struct {
	*os.File
	name string
	link func(name string) error
}

// newDraft differs from os.CreateTemp in leaving the permissions to the umask.
func newDraft(folder string) (*draft, error) {
	d := &draft{name: reserve(folder)}
	err := atomically(func() (err error) {
		d.File, d.link = createUnnamed(folder)
		if d.File == nil {
			d.File, err = os.OpenFile(d.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		}
		return err
	})
	if err != nil {
		release(d.name)
	}
	return d, err
}

// replace closes the draft and puts it in the place of target. It must be run
// atomically.
func (d *draft) replace(target string) error {
	if d.link != nil {
		if err := d.link(d.name); err != nil {
			return err
		}
	}
	if err := d.Close(); err != nil {
		return err
	}
	return os.Rename(d.name, target)
}

// discard does nothing to a draft that has replaced its target.
func (d *draft) discard() {
	_ = d.Close()
	release(d.name)
}
