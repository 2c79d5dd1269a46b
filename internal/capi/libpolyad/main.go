// Libpolyad is the shared library that the Python package loads. It gives C names to
// package capi, and to the command.
//
//	go build -buildmode=c-shared ./internal/capi/libpolyad
//
// The caller numbers its own calls, so that an interrupt can never lose one.
package main

// #include <stddef.h>
// #include <stdint.h>
import "C"

import (
	"os"
	"sync"
	"time"
	"unsafe"

	"github.com/polyad-go/polyad/internal/capi"
	"github.com/polyad-go/polyad/internal/cli"
)

func main() {}

// An openCall comes with the message that the last wait gave.
type openCall struct {
	*capi.Call
	message [][]byte
}

// calls holds an *openCall for each number in use.
var calls sync.Map

func find(number C.int64_t) (c *openCall, started bool) {
	found, _ := calls.Load(number)
	c, started = found.(*openCall)
	return c, started
}

func borrow(parts *unsafe.Pointer, sizes *C.size_t, count C.size_t) [][]byte {
	message := make([][]byte, count)
	for k, size := range unsafe.Slice(sizes, count) {
		message[k] = unsafe.Slice((*byte)(unsafe.Slice(parts, count)[k]), size)
	}
	return message
}

// polyad_start begins a call. It borrows the parts until polyad_wait returns true.
//
//export polyad_start
func polyad_start(number C.int64_t, parts *unsafe.Pointer, sizes *C.size_t, count C.size_t) {
	calls.Store(number, &openCall{Call: capi.Start(borrow(parts, sizes, count))})
}

// polyad_wait reports whether the call is done. Then the message to read is its reply,
// and until then its progress.
//
//export polyad_wait
func polyad_wait(number, milliseconds C.int64_t) (done bool) {
	c, started := find(number)
	if !started {
		return true
	}
	c.message, done = c.Wait(time.Duration(milliseconds) * time.Millisecond)
	return done
}

// polyad_size returns the bytes in a part of the message, or -1 if it has no such part.
//
//export polyad_size
func polyad_size(number, part C.int64_t) C.int64_t {
	c, started := find(number)
	if !started || int(part) >= len(c.message) {
		return -1
	}
	return C.int64_t(len(c.message[part]))
}

// polyad_read copies a part of the message to memory of its size.
//
//export polyad_read
func polyad_read(number, part C.int64_t, to unsafe.Pointer) {
	c, _ := find(number)
	copy(unsafe.Slice((*byte)(to), len(c.message[part])), c.message[part])
}

// polyad_cancel asks a call to end, and reports whether its reply is worth waiting for.
//
//export polyad_cancel
func polyad_cancel(number C.int64_t) bool {
	c, started := find(number)
	return started && c.Cancel()
}

// polyad_release forgets a call that is done.
//
//export polyad_release
func polyad_release(number C.int64_t) {
	calls.Delete(number)
	capi.ReturnMemory()
}

// polyad_main runs the command with the words of a command line, and returns its exit
// status. It takes over the process's signals, so the process should then end.
//
//export polyad_main
func polyad_main(words *unsafe.Pointer, sizes *C.size_t, count C.size_t) C.int {
	os.Args = []string{"polyad"}
	for _, word := range borrow(words, sizes, count) {
		os.Args = append(os.Args, string(word))
	}
	return C.int(cli.Main())
}
