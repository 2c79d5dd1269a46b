package anomaly

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// reach is how many slices on each side of a silence say what is usual.
const reach = 2

// A timeline follows the fibres of one kind along the time mode. In a network, a fibre
// is a sender in one slice, and the labels along it are the receivers.
type timeline struct {
	*partition
	// events holds each fibre's total, and holed marks the keys of those with a missing cell.
	events []float64
	holed  map[int]bool
	// The time mode has size slices. One step along it adds stride to a key.
	mode, size, stride int
	// contacts counts, by a sender's key at time 0, the slices in which it meets each receiver.
	contacts map[int]map[int32]float64
	// received holds a receiver's events in a slice, at receiver·size + slice.
	received map[int]float64
}

func (c *comparison) newTimeline(p *partition, places []int, events []float64, mode int) *timeline {
	t := &timeline{
		partition: p,
		events:    events,
		holed:     map[int]bool{},
		mode:      mode,
		size:      p.shape[mode],
		stride:    1,
		contacts:  map[int]map[int32]float64{},
		received:  map[int]float64{},
	}
	for _, later := range p.shape[mode+1:] {
		t.stride *= later
	}
	for _, place := range p.assign(c.holes) {
		t.holed[p.keys[place]] = true
	}
	for e, receiver := range c.cells.Index[p.spanned[0]] {
		sender, slice := t.locate(places[e])
		if t.contacts[sender] == nil {
			t.contacts[sender] = map[int32]float64{}
		}
		t.contacts[sender][receiver]++
		t.received[int(receiver)*t.size+slice] += c.cells.Values[e]
	}
	return t
}

// locate returns a fibre's sender and slice.
func (t *timeline) locate(place int) (sender, slice int) {
	slice = t.keys[place] / t.stride % t.size
	return t.keys[place] - slice*t.stride, slice
}

// sent returns a sender's events in a slice.
func (t *timeline) sent(sender, slice int) float64 {
	if place, listed := t.places[sender+slice*t.stride]; listed && place < len(t.events) {
		return t.events[place]
	}
	return 0
}

// A circle is the receivers that a sender meets most often, with weights that sum to 1.
type circle struct {
	receivers []int32
	weights   []float64
}

func (t *timeline) circleOf(sender int) (c circle) {
	const most = 64
	contacts := t.contacts[sender]
	c.receivers = slices.SortedFunc(maps.Keys(contacts), func(a, b int32) int {
		return cmp.Or(cmp.Compare(contacts[b], contacts[a]), cmp.Compare(a, b))
	})
	c.receivers = c.receivers[:min(most, len(c.receivers))]
	total := 0.0
	for _, receiver := range c.receivers {
		total += contacts[receiver]
	}
	for _, receiver := range c.receivers {
		c.weights = append(c.weights, contacts[receiver]/total)
	}
	return c
}

// activity returns the mean of a circle's events in a slice, and the share of it that has any.
func (t *timeline) activity(c circle, slice int) (events, present float64) {
	for k, receiver := range c.receivers {
		if received := t.received[int(receiver)*t.size+slice]; received > 0 {
			events += c.weights[k] * received
			present += c.weights[k]
		}
	}
	return events, present
}

// pace returns a sender's events for each of its circle's, in reach slices from first on.
func (t *timeline) pace(sender int, c circle, first int) float64 {
	own, theirs := 0.0, 1.0
	for slice := max(first, 0); slice < min(first+reach, t.size); slice++ {
		events, _ := t.activity(c, slice)
		own += t.sent(sender, slice)
		theirs += events
	}
	return own / theirs
}

// silenceEnd returns the first slice after one in which a sender has events again, or the
// number of slices. It reports false if a cell is missing before that.
func (t *timeline) silenceEnd(sender, last int) (end int, known bool) {
	for end = last + 1; end < t.size; end++ {
		if t.holed[sender+end*t.stride] {
			return end, false
		}
		if t.sent(sender, end) > 0 {
			break
		}
	}
	return end, true
}

// judge describes the silence of the slices from first to end−1 by the one of which most
// is expected, and returns its deviation.
//
// A model can explain a silence by the sender's own components. So here the sender is
// expected to keep pace with its circle, as it does just before or just after, whichever is
// less. Where the circle falls silent too, as a class does that goes out, that counts for little.
func (t *timeline) judge(place int, c circle, first, end int) (a Anomaly, deviation float64) {
	const longest, witnesses = 8, 4
	sender, _ := t.locate(place)
	other := end
	if end == t.size { // nothing comes after
		other = first - 2*reach
	}
	pace := min(t.pace(sender, c, first-reach), t.pace(sender, c, other))
	a = Anomaly{Where: t.where(place), Reason: Silent}
	most, squares := 0.0, 0.0
	for slice := first; slice < min(end, first+longest); slice++ {
		events, present := t.activity(c, slice)
		missed := pace * events * math.Pow(present, witnesses)
		squares += missed * missed
		if missed > most {
			most = missed
			a.Expected = pace * events
			a.Where[t.mode] = slice
		}
	}
	return a, math.Sqrt(2 * math.Sqrt(squares))
}

// The kinds of silence, each of which is compared with its like.
const (
	brief = iota // one slice
	long
	silenceKinds
)

// amongSilences judges the runs of empty fibres that follow an event.
func (t *timeline) amongSilences() (found []Anomaly) {
	var runs [silenceKinds][]Anomaly
	var deviations [silenceKinds][]float64
	circles := map[int]circle{}
	for place, events := range t.events {
		if events == 0 {
			continue
		}
		sender, last := t.locate(place)
		end, known := t.silenceEnd(sender, last)
		if !known || end == last+1 {
			continue
		}
		kind := long
		if end == last+2 {
			kind = brief
		}
		if circles[sender].receivers == nil {
			circles[sender] = t.circleOf(sender)
		}
		run, deviation := t.judge(place, circles[sender], last+1, end)
		runs[kind] = append(runs[kind], run)
		deviations[kind] = append(deviations[kind], deviation)
	}
	// The bar is lower than for other places, since sound data has no such runs to raise by chance.
	const leastMissed = 15
	for kind := range silenceKinds {
		tail := newRanking(deviations[kind]).fitTail(farTail, 0)
		for k, run := range runs[kind] {
			run.Score = tail.score(deviations[kind][k])
			if run.Score > 0 && run.Expected >= leastMissed {
				found = append(found, run)
			}
		}
	}
	return found
}
