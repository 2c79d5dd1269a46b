package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// An Error says that an output cannot be written.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return "cannot write " + e.Path + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// failure names the user's path in place of a temporary one.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{path, cause(err)}
}

func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	if inner, ok := errors.AsType[*os.LinkError](err); ok {
		return inner.Err
	}
	return err
}
