package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestMain(m *testing.M) {
	pool.LetPanicsThrough = true
	testscript.Main(m, map[string]func(){"polyad": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// TestScriptsOnRealData runs the scripts that read outside data, from $DATA.
func TestScriptsOnRealData(t *testing.T) {
	runScripts(t, "testdata/real", "DATA="+testkit.Data(t, "."))
}

func runScripts(t *testing.T, dir string, env ...string) {
	// Under nohup, a script's commands would otherwise ignore the hang-up that it sends.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	testscript.Run(t, testscript.Params{
		Dir:  dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field, "await": await},
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			e.Setenv("REPO", testkit.Must(filepath.Abs("../..")))
			// Scripts run side by side, and a race build would sleep at exit.
			e.Setenv("GOMAXPROCS", strconv.Itoa(min(2, runtime.GOMAXPROCS(0))))
			e.Setenv("GORACE", "atexit_sleep_ms=0")
			e.Setenv("POLYAD_KERNELS", os.Getenv("POLYAD_KERNELS"))
			return nil
		},
	})
}

// exits runs a command that must fail with one line: exits STATUS COMMAND….
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if message := ts.ReadFile("stderr"); strings.Count(message, "\n") != 1 {
		ts.Fatalf("want one line of error, got %q", message)
	}
}

// field checks the JSON on standard output: field PATH.TO.0 VALUE [TOLERANCE].
func field(ts *testscript.TestScript, _ bool, args []string) {
	var got any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	for key := range strings.SplitSeq(args[0], ".") {
		if i, err := strconv.Atoi(key); err == nil {
			got = got.([]any)[i]
		} else {
			got = got.(map[string]any)[key]
		}
	}
	if len(args) == 2 {
		if text, _ := json.Marshal(got); strings.Trim(string(text), `"`) != args[1] {
			ts.Fatalf("%s is %s, want %s", args[0], text, args[1])
		}
		return
	}
	var want, tolerance float64
	_, err := fmt.Sscan(args[1]+" "+args[2], &want, &tolerance)
	ts.Check(err)
	if value, ok := got.(float64); !ok || math.Abs(value-want) > tolerance {
		ts.Fatalf("%s is %v, want %v ± %v", args[0], got, want, tolerance)
	}
}

// await waits for a file to exist: await FILE.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if found, _ := filepath.Glob(ts.MkAbs(args[0])); len(found) > 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s did not appear", args[0])
}

func TestLabelsCannotSteerATerminal(t *testing.T) {
	if got, want := printable("a\x1b[2J\tb\n\u009b\u202eé\xff"), "a�[2J b ��é�"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
