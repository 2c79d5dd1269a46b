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
	return WriteAll([]File{{Name: path, Fill: fill}}, nil)
}

// A File is one of several that are written together.
type File struct {
	Name string
	Fill func(io.Writer) error
	// NoWiderThan lists other files. If any exist, this one gets the permissions
	// that they, and the file that it replaces, all have.
	NoWiderThan []string
}

// WriteAll is [Write] for files, named by their paths, that belong together. It
// puts them in place, and removes the stale paths, only once all are written.
func WriteAll(files []File, stale []string) error {
	drafts := make([]*draft, len(files))
	for k, f := range files {
		target := resolve(f.Name)
		d, err := prepare(filepath.Dir(target), target, f)
		if err != nil {
			return failure(f.Name, err)
		}
		defer d.discard()
		drafts[k] = d
	}
	return atomically(func() error {
		for k, f := range files {
			if err := drafts[k].replace(resolve(f.Name)); err != nil {
				return failure(f.Name, err)
			}
		}
		for _, path := range stale {
			if err := os.Remove(path); err != nil {
				return failure(path, err)
			}
		}
		return nil
	})
}

// prepare returns a finished draft, in folder, of what is to replace target.
func prepare(folder, target string, f File) (*draft, error) {
	if _, err := replaceable(target); err != nil {
		return nil, err
	}
	d, err := newDraft(folder)
	if err != nil {
		return nil, err
	}
	if permissions, found := commonPermissions(append([]string{target}, f.NoWiderThan...)); found {
		_ = d.Chmod(permissions) // some file systems have no permissions
	}
	w := bufio.NewWriterSize(d, 1<<18)
	for _, step := range []func() error{func() error { return f.Fill(w) }, w.Flush, d.Sync} {
		if err := step(); err != nil {
			d.discard()
			return nil, err
		}
	}
	return d, nil
}

// commonPermissions returns those that all the files have, of the ones that exist.
func commonPermissions(paths []string) (common fs.FileMode, found bool) {
	common = fs.ModePerm
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			common &= info.Mode().Perm()
			found = true
		}
	}
	return common, found
}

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
func (noFolder) Unwrap() error   { return fs.ErrNotExist }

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
