package group

import "sync"

// Simulate runs body for each of n groups that share this process, one goroutine
// each, and waits for all. It serves to test sharing without MPI.
func Simulate(n int, body func(*Group)) {
	shared := newMeeting(n)
	var wg sync.WaitGroup
	for rank := range n {
		wg.Go(func() { body(&Group{simulated{shared, rank}, rank, n, new(int64)}) })
	}
	wg.Wait()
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
	rank int
}

// swap sends each member a message, and returns what each has sent.
func swap[T any](s simulated, message func(to int) T) (got []T) {
	for to, box := range s.meeting[s.rank] {
		box <- message(to)
	}
	for _, boxes := range s.meeting {
		got = append(got, (<-boxes[s.rank]).(T))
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
		run, send = append(run, send[:sent[to]]...), send[sent[to]:]
		return run
	}) {
		receive = receive[copy(receive, part):]
	}
}

func (s simulated) first(n int) transport {
	own := newMeeting(n)
	shared := swap(s, func(int) meeting { return own })[0]
	if s.rank < n {
		return simulated{shared, s.rank}
	}
	return nil
}
