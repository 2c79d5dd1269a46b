package polyad

import "cmp"

// override sets a library's option, if the request gives it.
func override[T any](option, given *T) {
	if given != nil {
		*option = *given
	}
}

// overrideZero is override for an option whose zero means its default, and which
// has another value for a true zero.
func overrideZero[T comparable](option, given *T, trueZero T) {
	if given != nil {
		*option = cmp.Or(*given, trueZero)
	}
}

// valueOr returns what the request gives, or else the default.
func valueOr[T any](given *T, usual T) T {
	override(&usual, given)
	return usual
}
