// Package atomicfile writes outputs so that a failure leaves the old ones as
// they were, and finds out beforehand whether it will be able to.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/polyad-go/polyad/internal/memory"
)

// Write replaces the file at path by what fill writes, or leaves it as it was.
// It follows a symbolic link and keeps an existing file's permissions.
func Write(path string, fill func(io.Writer) error) error {
	target := resolve(path)
	old, err := replaceable(target)
	if err != nil {
		return failure(path, err)
	}
	f, err := newDraft(filepath.Dir(target))
	if err != nil {
		return failure(path, err)
	}
	defer f.discard()
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	w := bufio.NewWriterSize(f, 1<<18)
	if err := fill(w); err != nil {
		return failure(path, err)
	}
	for _, step := range []func() error{w.Flush, f.Sync} {
		if err := step(); err != nil {
			return failure(path, err)
		}
	}
	return failure(path, f.replace(target))
}

// WriteFolder has fill write files into an empty folder, and only then moves
// them into the folder at path, which it makes if need be. Files there with
// other names stay.
func WriteFolder(path string, fill func(folder string) error) error {
	target := resolve(path)
	home := stagingPlace(target)
	stage := reserve(home)
	defer release(stage)
	if err := atomically(func() error { return os.Mkdir(stage, 0o777) }); err != nil {
		return failure(path, err)
	}
	if err := fill(stage); err != nil {
		return failure(path, err)
	}
	return failure(path, atomically(func() error {
		if home != target {
			return os.Rename(stage, target)
		}
		files, err := os.ReadDir(stage)
		for _, f := range files {
			err = errors.Join(err, os.Rename(filepath.Join(stage, f.Name()), filepath.Join(target, f.Name())))
		}
		return err
	}))
}

// Check returns an error if [Write] could not put that many bytes at path, or
// would replace one of the inputs.
func Check(path string, bytes float64, inputs ...string) error {
	target := resolve(path)
	old, err := replaceable(target)
	if err != nil {
		return failure(path, err)
	}
	for _, input := range inputs {
		if sameFile(old, input) {
			return failure(path, fmt.Errorf("it is the input %s; choose another name", input))
		}
	}
	return failure(path, checkRoom(filepath.Dir(target), bytes))
}

// CheckFolder is [Check] for [WriteFolder]. A folder that is or holds an input
// is refused.
func CheckFolder(path string, bytes float64, inputs ...string) error {
	target := resolve(path)
	if old, err := os.Stat(target); err == nil {
		if !old.IsDir() {
			return failure(path, errors.New("it is a file, not a folder"))
		}
		for _, input := range inputs {
			if _, err := os.Stat(input); err == nil && (sameFile(old, input) || sameFile(old, filepath.Dir(resolve(input)))) {
				return failure(path, fmt.Errorf("it holds the input %s; choose another folder", input))
			}
		}
	}
	return failure(path, checkRoom(stagingPlace(target), bytes))
}

// checkRoom makes a file in folder, the only sure test of permission.
func checkRoom(folder string, bytes float64) error {
	f, err := newDraft(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s", folder)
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

// stagingPlace returns where to prepare a folder's files so that moving them
// stays within one file system.
func stagingPlace(folder string) string {
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	return filepath.Dir(folder)
}

func sameFile(info fs.FileInfo, path string) bool {
	other, err := os.Stat(path)
	return info != nil && err == nil && os.SameFile(info, other)
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}

// An Error says that an output cannot be written.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return "cannot write " + e.Path + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// failure names the user's path in place of a temporary one.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*Error](err); ok {
		err = inner.Err
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &Error{path, err}
}
