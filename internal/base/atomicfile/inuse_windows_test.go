package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestAnOpenFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.xlsx")
	file := testkit.Must(os.Create(path))
	testkit.WantError(t, Check(path, 0), "open in another program")
	testkit.NoError(t, file.Close())
	testkit.NoError(t, Check(path, 0))
}
