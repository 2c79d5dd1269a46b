package tensorio_test

import (
	"go/build"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// A test cannot hide the system's zone files, which Windows and small containers lack.
func TestTimeZonesAreBuiltIn(t *testing.T) {
	if !slices.Contains(testkit.Must(build.ImportDir(".", 0)).Imports, "time/tzdata") {
		t.Error("the package does not import time/tzdata")
	}
}
