package atomicfile

import (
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
	err := Write(filepath.Join(folder, "x"), func(io.Writer) error {
		files, err := os.ReadDir(folder)
		if len(files) > 0 {
			t.Errorf("%s is there during the write", files[0].Name())
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAbandonRemovesAHalfWrittenFolder(t *testing.T) {
	parent := t.TempDir()
	err := WriteFolder(filepath.Join(parent, "x"), func(folder string) error {
		err := os.WriteFile(filepath.Join(folder, "a"), nil, 0o600)
		Abandon()
		unfinished.Unlock() // this process goes on
		return err
	})
	if files, _ := os.ReadDir(parent); err == nil || len(files) > 0 {
		t.Errorf("got %v, and %v is left", err, files)
	}
}
