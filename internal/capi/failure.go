package capi

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"syscall"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// A failure is an error, with the kind from which the caller chooses an exception.
type failure struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// numberedMode matches messages that may mislead someone who counts from 0.
var numberedMode = regexp.MustCompile(`\bmodes? "?-?\d|\bcell \(\d`)

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	if bug, ok := errors.AsType[*pool.Panic](err); ok {
		return &failure{Kind: "panic", Message: fmt.Sprintf("%v\n%s", err, bug.Stack)}
	}
	f := &failure{Kind: kindOf(err), Message: err.Error()}
	if numberedMode.MatchString(f.Message) {
		f.Message += " (this message counts from 1)"
	}
	return f
}

func kindOf(err error) string {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	_, tooLarge := errors.AsType[*memory.Shortage](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "not found"
	case errors.Is(err, fs.ErrPermission):
		return "permission"
	case fromSystem:
		return "system"
	case tooLarge:
		return "memory"
	}
	return "value"
}
