package capi

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// The package's other tests are in python/tests.

func finish(t *testing.T, c *Call) (r reply, parts [][]byte) {
	t.Helper()
	parts, done := c.Wait(time.Minute)
	if !done {
		t.Fatal("the call did not end")
	}
	testkit.NoError(t, json.Unmarshal(parts[0], &r))
	return r, parts
}

func TestAModelOfALentArrayComesBackAndPredictsIt(t *testing.T) {
	values := []float32{1, 2, 2, 4, 3, 6} // (1, 2)∘(1, 2, 3), first index fastest
	fit := `{"request": {"command": "cp", "data": "x", "rank": 1}, "values": [{"name": "x",
		"tensor": {"shape": [2, 3], "column_major": true, "values": {"part": 1, "type": "float32"}}}]}`
	fitted, parts := finish(t, Start([][]byte{[]byte(fit), memory.Bytes(values)}))
	if fitted.Failure != nil {
		t.Fatal(fitted.Failure)
	}
	predict := `{"request": {"command": "predict", "model": "m"},
		"values": [{"name": "m", "model": {"parameters": 1}}]}`
	predicted, parts := finish(t, Start([][]byte{[]byte(predict), parts[fitted.Model.Parameters]}))
	got := view[float64](parts, *predicted.Tensor.Values)
	near := func(a, b float64) bool { return a-b < 1e-5 && b-a < 1e-5 }
	if !slices.EqualFunc(got, []float64{1, 2, 3, 2, 4, 6}, near) {
		t.Errorf("got %v", got)
	}
}

func TestAPanicIsAFailureWithItsStack(t *testing.T) {
	r, _ := finish(t, start(func(context.Context, *Call, *replyWriter) error { panic("broken") }))
	if f := r.Failure; f.Kind != "panic" || !strings.Contains(f.Message, "capi_test.go") {
		t.Errorf("got %+v", f)
	}
}

func TestACallThatIsCancelledEarlyNeverBeginsItsWork(t *testing.T) {
	proceed := make(chan struct{})
	c := start(func(_ context.Context, c *Call, _ *replyWriter) error {
		<-proceed
		c.beginWork()
		t.Error("the work began")
		return nil
	})
	if c.Cancel() {
		t.Error("the reply is said to be worth waiting for")
	}
	close(proceed)
	if _, done := c.Wait(time.Minute); !done {
		t.Error("the call did not end")
	}
}

func TestOptionsAreSpelledAsKeywords(t *testing.T) {
	got := []string{Spell("max-iter", ""), Spell("for", ""), Spell("absent", "zero"), Spell("l2", "0.01")}
	if want := []string{"`max_iter`", "`for_`", `absent="zero"`, "l2=0.01"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
