package kg

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// anyTime is the time of a fact that has none, as in every graph without times. It
// comes after all others.
const anyTime = math.MaxFloat64

// anyTimeLabel is the label of the time factor's last row, which is the mean of the others.
const anyTimeLabel = "any"

// A timeline holds the times that have a row of their own, in order. It is empty for a
// graph without times.
type timeline struct {
	table.Moments
	// bin, if it has a name, puts each time at the start of its slice.
	bin table.Bin
}

func (t timeline) dated() bool { return len(t.Places) > 0 }

// newTimeline returns the times that some labels name, after any bin.
func newTimeline(labels []string, bin string) (t timeline, err error) {
	t.Moments, err = table.ReadMoments(labels, "")
	if err == nil && bin != "" {
		t.bin, err = table.ParseBin(bin)
	}
	switch {
	case err != nil:
		return t, fmt.Errorf("the times of the facts: %w", err)
	case t.bin.Cycle > 0:
		return t, fmt.Errorf("the bins of %s repeat, so they cannot date a fact: use a length, such as 1d", bin)
	}
	t.Places = slices.DeleteFunc(t.Places, math.IsNaN)
	if !t.dated() {
		return t, errors.New("no fact has a time")
	}
	return t.binned(t.bin), nil
}

func (t timeline) binned(bin table.Bin) timeline {
	t.bin = bin
	places := make([]float64, len(t.Places))
	for i, place := range t.Places {
		places[i] = t.sliceStart(place)
	}
	slices.Sort(places)
	t.Places = slices.Compact(places)
	return t
}

func (t timeline) sliceStart(place float64) float64 {
	switch {
	case t.bin.Name == "":
		return place
	case t.bin.Step > 0:
		start, _ := table.Number(t.bin.Label(t.bin.SliceOf(place))) // a step's labels are numbers
		return start
	}
	return float64(t.bin.Start(t.bin.Slice(int64(place))).Unix())
}

// coarsened bins times that are too many for that number of facts to learn a row for
// each, as timestamps are. It takes the finest bin that leaves few enough.
func (t timeline) coarsened(facts int) timeline {
	const factsForEach, fewest, most = 20, 500, 5000
	limit := min(max(facts/factsForEach, fewest), most)
	if t.bin.Name != "" || len(t.Places) <= limit {
		return t
	}
	names := []string{"1m", "1h", "1d", "1w", "1mo", "1y", "10y", "100y"}
	if !t.Dates {
		step := (t.Places[len(t.Places)-1] - t.Places[0]) / float64(limit)
		names = []string{"1e" + strconv.FormatFloat(math.Ceil(math.Log10(step)), 'f', 0, 64)}
	}
	coarse := t
	for _, name := range names {
		if bin, err := table.ParseBin(name); err == nil && len(coarse.Places) > limit {
			coarse = t.binned(bin)
		}
	}
	return coarse
}

// read returns the time that each label names, which need not be on the timeline.
func (t timeline) read(labels []string, dateOrder string) ([]float64, error) {
	moments, err := table.ReadMoments(labels, dateOrder)
	if err != nil {
		return nil, err
	}
	for i, place := range moments.Places {
		switch {
		case math.IsNaN(place):
			moments.Places[i] = anyTime
		case !t.dated():
			return nil, fmt.Errorf("the training facts have no times, so %.40q cannot be used: leave the times out",
				labels[i])
		case moments.Dates != t.Dates:
			return nil, fmt.Errorf("%.40q is not a time of the same kind as the training facts' %s",
				labels[i], t.Label(t.Places[0]))
		default:
			moments.Places[i] = t.sliceStart(place)
		}
	}
	return moments.Places, nil
}

// outside reports whether a time is before the first or after the last.
func (t timeline) outside(time float64) bool {
	return time != anyTime && (time < t.Places[0] || time > t.Places[len(t.Places)-1])
}

// row returns a time's row in the time factor, and whether it has one. If not, the row
// is that of the next time.
func (t timeline) row(time float64) (row int, found bool) {
	row, found = slices.BinarySearch(t.Places, time)
	return row, found || time == anyTime
}

// timeOf is the inverse of row.
func (t timeline) timeOf(row int) float64 {
	if row == len(t.Places) {
		return anyTime
	}
	return t.Places[row]
}

func (t timeline) axis() tensor.Axis {
	axis := tensor.Axis{Name: "time", Bin: t.bin.Name}
	for _, place := range t.Places {
		axis.Labels = append(axis.Labels, t.Label(place))
	}
	axis.Labels = append(axis.Labels, anyTimeLabel)
	return axis
}

// timelineOf is the inverse of axis.
func timelineOf(axis tensor.Axis) (timeline, error) {
	t, err := newTimeline(axis.Labels[:max(0, len(axis.Labels)-1)], axis.Bin)
	if err == nil && !slices.Equal(t.axis().Labels, axis.Labels) {
		err = errors.New("the model's times are damaged: they are not in order")
	}
	return t, err
}

// stiffness returns the weight of the smoothness penalty on each gap between times. A
// gap of k usual ones weighs 1/k², as k steps that each made 1/k of its change would.
func (t timeline) stiffness() []float32 {
	var gaps []float64
	for i := 1; i < len(t.Places); i++ {
		gaps = append(gaps, t.Places[i]-t.Places[i-1])
	}
	sorted := slices.Sorted(slices.Values(gaps))
	weights := make([]float32, len(gaps))
	for i, gap := range gaps {
		steps := max(1, gap/sorted[len(sorted)/2])
		weights[i] = float32(1 / (steps * steps))
	}
	return weights
}
