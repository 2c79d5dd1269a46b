package group

import (
	"sync"

	"github.com/polyad-go/polyad/internal/base/pool"
)

// Simulate runs body for each of n groups that share this process, one goroutine
// each, and waits for all. It serves to test sharing without MPI. If one member
// panics, the others end at their next meeting, and the panic goes on in the caller.
func Simulate(n int, body func(*Group)) {
	shared := newMeeting(n)
	aborted := make(chan struct{})
	var first *pool.Panic
	var abort sync.Once
	var members sync.WaitGroup
	for rank := range n {
		members.Go(func() {
			g := &Group{simulated{shared, rank, aborted}, rank, n, new(traffic)}
			if failure := pool.Try(func() { body(g) }); failure != nil {
				abort.Do(func() {
					first = failure
					close(aborted)
				})
			}
		})
	}
	members.Wait()
	if first != nil {
		panic(first)
	}
}

// A meeting has a mailbox from each member to each.
type meeting [][]chan any

func newMeeting(n int) meeting {
	m := make(meeting, n)
	for from := range m {
		for range n {
			m[from] = append(m[from], make(chan any, 1))
		}
	}
	return m
}

type simulated struct {
	meeting
	rank    int
	aborted chan struct{} // closed once a member has panicked
}

// swap sends each member a message, and returns what each has sent.
func swap[T any](s simulated, message func(to int) T) (got []T) {
	for to, box := range s.meeting[s.rank] {
		select {
		case box <- message(to):
		case <-s.aborted:
			panic(ErrElsewhere)
		}
	}
	for _, boxes := range s.meeting {
		select {
		case arrived := <-boxes[s.rank]:
			got = append(got, arrived.(T))
		case <-s.aborted:
			panic(ErrElsewhere)
		}
	}
	return got
}

func (s simulated) reduce(values []float64, op operation) {
	own := append([]float64(nil), values...)
	parts := swap(s, func(int) []float64 { return own })
	copy(values, parts[0])
	for _, part := range parts[1:] {
		if len(part) != len(values) {
			panic("group: the processes are out of step")
		}
		for k, v := range part {
			if op == sum {
				values[k] += v
			} else {
				values[k] = max(values[k], v)
			}
		}
	}
}

func (s simulated) exchange(send []uint32, sent []int, receive []uint32, _ []int) {
	for _, part := range swap(s, func(to int) (run []uint32) {
		run = append(run, send[:sent[to]]...)
		send = send[sent[to]:]
		return run
	}) {
		receive = receive[copy(receive, part):]
	}
}

func (s simulated) first(n int) transport {
	own := newMeeting(n)
	shared := swap(s, func(int) meeting { return own })[0]
	if s.rank < n {
		return simulated{shared, s.rank, s.aborted}
	}
	return nil
}
