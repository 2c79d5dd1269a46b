package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Check returns an error if [Write] could not put that many bytes at path, or
// would replace one of the inputs, of which "-" is standard input.
func Check(path string, bytes float64, inputs ...string) error {
	target := resolve(path)
	old, err := replaceable(target)
	if err != nil {
		return failure(path, err)
	}
	for _, input := range inputs {
		if sameFile(old, input) {
			return failure(path, fmt.Errorf("it is %s; choose another name", describeInput(input)))
		}
	}
	if err := checkNotInUse(target); err != nil {
		return failure(path, err)
	}
	return failure(path, checkRoom(filepath.Dir(target), bytes))
}

// A noFolder is the error that a folder does not exist.
type noFolder string

func (f noFolder) Error() string { return "there is no folder " + string(f) }

func (noFolder) Unwrap() error { return fs.ErrNotExist }

// checkRoom makes a file in folder, the only sure test of permission.
func checkRoom(folder string, bytes float64) error {
	f, err := newDraft(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return noFolder(folder)
	} else if err != nil {
		return err
	}
	f.discard()
	if free := FreeSpace(folder); bytes > free {
		return fmt.Errorf("it needs %s of disk, but %s is free", memory.Format(bytes), memory.Format(free))
	}
	return nil
}

// replaceable returns the file at path, or nil if there is none.
func replaceable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	case info.Mode().Perm()&0o200 == 0:
		return nil, errors.New("it is read-only")
	}
	return info, nil
}

// sameFile reports whether a file, which may be nil, is an input.
func sameFile(info fs.FileInfo, input string) bool {
	other, err := os.Stat(input)
	if input == "-" {
		other, err = os.Stdin.Stat()
	}
	return info != nil && err == nil && os.SameFile(info, other)
}

func describeInput(input string) string {
	if input == "-" {
		return "the file behind standard input"
	}
	return "the input " + input
}
