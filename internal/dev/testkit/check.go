// Package testkit holds what the tests of several packages share: checks, and
// the way to things outside the repository. On a user's machine a test that
// lacks such a thing is skipped; in CI it fails.
package testkit

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// Must returns the value of a call that is not expected to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrorOf returns the error of a call and drops its value.
func ErrorOf[T any](_ T, err error) error { return err }

// NoError ends the test if there is an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError checks for an error of one line that holds the words.
func WantError(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is %v, want one line with %q", err, words)
	}
}

// Mentions reports whether one of the messages holds the words.
func Mentions(messages []string, words string) bool {
	return slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, words) })
}

// Near checks that |got − want| ≤ tolerance, which NaN never is.
func Near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.15g, want %.15g within %g", what, got, want, tolerance)
	}
}

// NeverRises checks that no sweep raised the objective by more than rounding.
func NeverRises(t testing.TB, history []float64) {
	t.Helper()
	for k := 1; k < len(history); k++ {
		if history[k] > history[k-1]*(1+1e-9)+1e-14 {
			t.Fatalf("the objective rose from %g to %g in sweep %d", history[k-1], history[k], k+1)
		}
	}
}
