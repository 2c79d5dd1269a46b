package atomicfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file in folder and a way to name it, as open(2)
// describes under O_TMPFILE, or nil if the file system has no such files.
func createUnnamed(folder string) (f *os.File, link func(name string) error) {
	f, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return nil, nil
	}
	self := fmt.Sprint("/proc/self/fd/", f.Fd())
	if _, err := os.Stat(self); err != nil {
		_ = f.Close()
		return nil, nil
	}
	return f, func(name string) error {
		return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	}
}
