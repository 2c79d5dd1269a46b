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

	"github.com/polyad-go/polyad/internal/base/memory"
)

// Write replaces the file at path by what fill writes, or leaves it as it was.
// It follows a symbolic link and keeps an existing file's permissions.
func Write(path string, fill func(io.Writer) error) error {
	target := resolve(path)
	d, err := prepare(filepath.Dir(target), target, fill)
	if err != nil {
		return failure(path, err)
	}
	defer d.discard()
	return failure(path, atomically(func() error { return d.replace(target) }))
}

// A File is one of a folder's.
type File struct {
	Name string
	Fill func(io.Writer) error
}

// WriteFolder writes all the files, and only then puts them into the folder at
// path, which it makes if need be. Files there with other names stay.
func WriteFolder(path string, files ...File) error {
	target := resolve(path)
	home := draftsPlace(target)
	drafts := make([]*draft, len(files))
	for k, f := range files {
		d, err := prepare(home, filepath.Join(target, f.Name), f.Fill)
		if err != nil {
			return failure(path, fmt.Errorf("%s: %w", f.Name, cause(err)))
		}
		defer d.discard()
		drafts[k] = d
	}
	return failure(path, atomically(func() (err error) {
		if home != target {
			err = os.Mkdir(target, 0o777)
		}
		for k := 0; k < len(files) && err == nil; k++ {
			err = drafts[k].replace(filepath.Join(target, files[k].Name))
			if err != nil && home != target {
				_ = os.RemoveAll(target) // it was not there before
			}
		}
		return err
	}))
}

// prepare returns a finished draft, in folder, of what is to replace target.
func prepare(folder, target string, fill func(io.Writer) error) (*draft, error) {
	old, err := replaceable(target)
	if err != nil {
		return nil, err
	}
	d, err := newDraft(folder)
	if err != nil {
		return nil, err
	}
	if old != nil {
		_ = d.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	w := bufio.NewWriterSize(d, 1<<18)
	for _, step := range []func() error{func() error { return fill(w) }, w.Flush, d.Sync} {
		if err := step(); err != nil {
			d.discard()
			return nil, err
		}
	}
	return d, nil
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
			if _, err := os.Stat(input); err == nil &&
				(sameFile(old, input) || sameFile(old, filepath.Dir(resolve(input)))) {
				return failure(path, fmt.Errorf("it holds the input %s; choose another folder", input))
			}
		}
	}
	return failure(path, checkRoom(draftsPlace(target), bytes))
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

// draftsPlace returns where to prepare a folder's files so that moving them
// stays within one file system.
func draftsPlace(folder string) string {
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
	return &Error{path, cause(err)}
}

func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	if inner, ok := errors.AsType[*os.LinkError](err); ok {
		return inner.Err
	}
	return err
}
