package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// WriteFolder writes all the files, and only then puts them into the folder at
// path, which it makes if need be. They take the place of the earlier ones, which
// are what the last such output there wrote. Other files stay, and one that has
// the name of a new file is an error.
func WriteFolder(path string, earlier []string, files ...File) error {
	names := make([]string, len(files))
	for k, f := range files {
		names[k] = f.Name
	}
	if err := CheckNames(path, earlier, names); err != nil {
		return err
	}
	target := resolve(path)
	home := draftsPlace(target)
	drafts := make([]*draft, len(files))
	for k, f := range files {
		d, err := prepare(home, filepath.Join(target, f.Name), f)
		if err != nil {
			return failure(path, fmt.Errorf("%s: %w", f.Name, cause(err)))
		}
		defer d.discard()
		drafts[k] = d
	}
	return failure(path, atomically(func() error {
		isNew := home != target
		if isNew {
			if err := os.Mkdir(target, 0o777); err != nil {
				return err
			}
		}
		err := moveIn(target, earlier, names, drafts)
		if err != nil && isNew {
			_ = os.RemoveAll(target)
		}
		return err
	}))
}

// moveIn removes the stale files first, since a file system may take the name of
// one for that of a new file in another letter case.
func moveIn(folder string, earlier, names []string, drafts []*draft) error {
	for _, name := range earlier {
		if slices.Contains(names, name) {
			continue
		}
		if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for k, name := range names {
		if err := drafts[k].replace(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// CheckNames returns an error if [WriteFolder] could not put files of those names
// in the place of the earlier ones, or would replace any other file.
func CheckNames(path string, earlier, names []string) error {
	var ours []fs.FileInfo
	for _, name := range earlier {
		file := filepath.Join(path, name)
		info, err := os.Lstat(file)
		if err != nil {
			continue
		}
		ours = append(ours, info)
		_, err = replaceable(file)
		if err := cmp.Or(err, checkNotInUse(file)); err != nil {
			return failure(path, fmt.Errorf("%s: %w", name, cause(err)))
		}
	}
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(path, name))
		if err == nil && !slices.ContainsFunc(ours, func(own fs.FileInfo) bool { return os.SameFile(own, info) }) {
			return failure(path, fmt.Errorf("its %s is not polyad's own; move that, or choose another folder", name))
		}
	}
	return nil
}

// CheckFolder is [Check] for [WriteFolder], apart from the files' names. A folder
// that is or holds an input is refused.
func CheckFolder(path string, bytes float64, inputs ...string) error {
	target := resolve(path)
	if old, err := os.Stat(target); err == nil {
		if !old.IsDir() {
			return failure(path, errors.New("it is a file, not a folder"))
		}
		for _, input := range inputs {
			if holdsInput(target, old, input) {
				return failure(path, fmt.Errorf("it holds %s; choose another folder", describeInput(input)))
			}
		}
	}
	return failure(path, checkRoom(draftsPlace(target), bytes))
}

// holdsInput reports whether a folder is an input, or has it among its files.
func holdsInput(folder string, info fs.FileInfo, input string) bool {
	if input != "-" {
		_, err := os.Stat(input)
		return err == nil && (sameFile(info, input) || sameFile(info, filepath.Dir(resolve(input))))
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed is found out by writing
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		file, err := entry.Info()
		return err == nil && file.Mode().IsRegular() && sameFile(file, input)
	})
}

// draftsPlace returns where to prepare a folder's files so that moving them
// stays within one file system.
func draftsPlace(folder string) string {
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	return filepath.Dir(folder)
}
