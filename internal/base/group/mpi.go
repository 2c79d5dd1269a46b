//go:build mpi

package group

/*
#cgo !mpicc pkg-config: mpi
#include <mpi.h>

// The handles are macros, and of other types in each library, so they stay in C.
static MPI_Comm comms[2];

static int join(int *rank, int *size) {
	int level;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
	comms[0] = MPI_COMM_WORLD;
	MPI_Comm_rank(comms[0], rank);
	MPI_Comm_size(comms[0], size);
	return level >= MPI_THREAD_FUNNELED;
}

static void reduce(int comm, double *values, int n, int maximum) {
	MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_DOUBLE, maximum ? MPI_MAX : MPI_SUM, comms[comm]);
}

static void exchange(int comm, void *send, int *sent, int *from, void *receive, int *received, int *to) {
	MPI_Alltoallv(send, sent, from, MPI_UINT32_T, receive, received, to, MPI_UINT32_T, comms[comm]);
}

static void split(int member) { MPI_Comm_split(comms[0], member ? 0 : MPI_UNDEFINED, 0, &comms[1]); }
static void end(int status) { MPI_Abort(MPI_COMM_WORLD, status); }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// Library names the MPI library of this build, or is empty.
func Library() string {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var length C.int
	C.MPI_Get_library_version(&text[0], &length)
	line, _, _ := strings.Cut(C.GoString(&text[0]), "\n")
	line, _, _ = strings.Cut(line, ",")
	return strings.Join(strings.Fields(line), " ")
}

// calls feeds the one thread that calls MPI, as MPI_THREAD_FUNNELED demands.
var calls, returns = make(chan func()), make(chan struct{})

func serve() {
	runtime.LockOSThread()
	for call := range calls {
		call()
		returns <- struct{}{}
	}
}

func onThread(call func()) {
	calls <- call
	<-returns
}

// Join returns the group of the processes that a launcher has started: nil if this
// one is alone. The caller must end it with Leave or Abort.
func Join() (*Group, error) {
	launched, exact := Launched()
	if launched == 1 && exact {
		return nil, nil
	}
	go serve()
	var rank, size, threaded C.int
	onThread(func() { threaded = C.join(&rank, &size) })
	switch {
	case int(size) < launched || exact && int(size) > launched:
		return nil, fmt.Errorf("the launcher started %d processes, but %s sees %d: use that library's own launcher",
			launched, Library(), size)
	case size == 1:
		onThread(func() { C.MPI_Finalize() })
		return nil, nil
	case threaded == 0:
		return nil, errors.New(Library() + " does not allow a process to have threads")
	}
	return &Group{mpi{0, int(rank)}, int(rank), int(size), new(traffic)}, nil
}

// Leave waits for all processes to leave.
func (g *Group) Leave() {
	if g != nil {
		onThread(func() { C.MPI_Finalize() })
	}
}

// Abort ends all processes with an exit status.
func (g *Group) Abort(status int) {
	if g != nil {
		onThread(func() { C.end(C.int(status)) })
	}
}

// mpi is a communicator. MPI's default error handler ends the job on a failure.
type mpi struct {
	comm C.int
	rank int
}

func (m mpi) reduce(values []float64, op operation) {
	const longest = 1 << 27 // keeps counts of bytes within an int
	for part := range slices.Chunk(values, longest) {
		onThread(func() { C.reduce(m.comm, (*C.double)(&part[0]), C.int(len(part)), C.int(op)) })
	}
}

func (m mpi) exchange(send []uint32, sent []int, receive []uint32, received []int) {
	runs := func(counts []int) (lengths, starts *C.int) {
		l, s := make([]C.int, len(counts)), make([]C.int, len(counts)+1)
		for p, count := range counts {
			l[p], s[p+1] = C.int(count), s[p]+C.int(count)
		}
		return &l[0], &s[0]
	}
	// MPI refuses a null buffer, and one that is both sent and received.
	address := func(words []uint32) unsafe.Pointer {
		if len(words) == 0 {
			return unsafe.Pointer(new(uint32))
		}
		return unsafe.Pointer(&words[0])
	}
	sendLengths, sendStarts := runs(sent)
	receiveLengths, receiveStarts := runs(received)
	onThread(func() {
		C.exchange(m.comm, address(send), sendLengths, sendStarts, address(receive), receiveLengths, receiveStarts)
	})
}

func (m mpi) first(n int) transport {
	member := C.int(max(0, min(1, n-m.rank)))
	onThread(func() { C.split(member) })
	if member == 0 {
		return nil
	}
	return mpi{1, m.rank}
}
