// Package promises tests what every public package promises: a call is safe
// from several goroutines, leaves its inputs unchanged, leaks no goroutine, and
// answers an empty argument with an error rather than a panic.
package promises
