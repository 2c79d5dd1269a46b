package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAKilledWriteWouldLeaveNothing(t *testing.T) {
	folder := t.TempDir()
	f, _ := createUnnamed(folder)
	if f == nil {
		t.Skip("this file system has no unnamed files")
	}
	defer f.Close()
	look := func(io.Writer) error {
		files, err := os.ReadDir(folder)
		if len(files) > 0 {
			t.Errorf("%s is there during the write", files[0].Name())
		}
		return err
	}
	path := filepath.Join(folder, "x")
	if err := errors.Join(
		Write(path, look),
		os.Remove(path),
		WriteFolder(path, nil, File{Name: "a", Fill: look}, File{Name: "b", Fill: look}),
	); err != nil {
		t.Error(err)
	}
}

func TestAbandonRemovesNamedDrafts(t *testing.T) {
	folder := t.TempDir()
	name := reserve(folder)
	defer release(name)
	err := os.WriteFile(name, nil, 0o600)
	Abandon()
	unfinished.Unlock() // this process goes on
	if files, _ := os.ReadDir(folder); err != nil || len(files) > 0 {
		t.Errorf("got %v, and %v is left", err, files)
	}
}
