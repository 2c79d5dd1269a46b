package polyad

import (
	"errors"
	"fmt"

	"github.com/polyad-go/polyad/internal/fitting"
)

// A UsageError is a request that is wrong in itself, or that does not suit its data.
// Other errors come from files and from the machine.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// usage returns err, unless it is nil, as a UsageError.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return &UsageError{err}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// A rewordedError is its cause in other words.
type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }
func (e *rewordedError) Unwrap() error { return e.cause }

// explain returns err in the terms of the request and its host.
func (s *session) explain(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*fitting.OptionError](err); ok {
		message := fmt.Sprintf("`%s`: %s", s.optionBehind(refusal.Option), refusal.Reason)
		err = usage(&rewordedError{message, err})
	}
	if message := s.spell(err.Error()); message != err.Error() {
		return &rewordedError{message, err}
	}
	return err
}

// optionBehind returns the option by which the request set one of the library's.
func (s *session) optionBehind(option string) string {
	shorthands := map[string]string{"constraint": "nonneg", "method": "adaptive"}
	if !s.options.given(option) && s.options.given(shorthands[option]) {
		return shorthands[option]
	}
	return option
}
