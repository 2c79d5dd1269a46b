package pool

import (
	"fmt"
	"runtime/debug"
)

// A Panic is a panic that was caught, as an error.
type Panic struct {
	Value any    // what was passed to panic
	Stack []byte // of the goroutine on which it began
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %v", p.Value) }

// Unwrap returns the value, if that is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// asPanic wraps a value that has just been recovered, unless it is wrapped already.
func asPanic(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{Value: value, Stack: debug.Stack()}
}

// LetPanicsThrough turns [Recover] off, but for [Abort]. The tests of parsers set it, so that
// a panic on bad input is not taken for a refusal.
var LetPanicsThrough bool

// Recover turns a panic, the caller's own or one of its workers', into a [*Panic]
// in *err. An entry point of the library begins with
//
//	defer pool.Recover(&err)
func Recover(err *error) {
	value := recover()
	if value == nil {
		return
	}
	failure := asPanic(value)
	switch cause, isAbort := failure.Value.(aborted); {
	case isAbort:
		*err = cause.error
	case LetPanicsThrough:
		panic(value)
	default:
		*err = failure
	}
}

// Abort ends the call that is under way, whose [Recover] returns err as it is. It is for a
// failure deep in a pass over the data, such as a file that can no longer be read.
func Abort(err error) { panic(aborted{err}) }

type aborted struct{ error }

// Try returns the panic of call, or nil if it has none.
func Try(call func()) (failure *Panic) {
	defer func() {
		if value := recover(); value != nil {
			failure = asPanic(value)
		}
	}()
	call()
	return nil
}
