package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func put(path, text string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	file, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Symlink(file, link)); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	if Check(link, 0, file) == nil {
		t.Error("a link to an input was accepted")
	}
	if err := put(link, "new"); err != nil {
		t.Fatal(err)
	}
	holds(t, file, "new")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is now %v (%v)", info, err)
	}
}

func TestWriteFolderIsAllOrNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "out")
	write := func(name, text string, failure error) error {
		return WriteFolder(folder, []string{"a", "b"}, File{Name: name, Fill: func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}}, File{Name: "b", Fill: func(w io.Writer) error {
			_, err := io.WriteString(w, "2")
			return errors.Join(err, failure)
		}})
	}
	if err := errors.Join(write("c", "2", nil), write("a", "1", nil)); err != nil {
		t.Fatal(err)
	}
	if write("a", "3", io.ErrShortWrite) == nil {
		t.Error("a failure was not reported")
	}
	if write("c", "3", nil) == nil {
		t.Error("a file that was not listed as earlier was replaced")
	}
	holds(t, filepath.Join(folder, "a"), "1")
	holds(t, filepath.Join(folder, "b"), "2")
	if files, _ := os.ReadDir(folder); len(files) != 3 {
		t.Errorf("the folder holds %v", files)
	}
	if CheckFolder(folder, 0, filepath.Join(folder, "a")) == nil {
		t.Error("the folder of an input was accepted")
	}
}

func TestTheFileBehindStandardInputIsAnInput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	testkit.NoError(t, os.WriteFile(path, nil, 0o666))
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = testkit.Must(os.Open(path))
	defer os.Stdin.Close()
	testkit.WantError(t, Check(path, 0, "-"), "behind standard input")
	testkit.WantError(t, CheckFolder(filepath.Dir(path), 0, "-"), "behind standard input")
	testkit.NoError(t, Check(path+"2", 0, "-"))
}
