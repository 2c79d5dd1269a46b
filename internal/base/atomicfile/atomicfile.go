// Package atomicfile writes outputs so that a failure leaves the old ones as
// they were, and finds out beforehand whether it will be able to.
package atomicfile

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
