package anomaly_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/anomaly"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

const all = anomaly.All

// plant returns x with the cells of a place changed.
func plant(x tensor.Tensor, where []int, change func(v float64) float64) tensor.Tensor {
	dense := testkit.Must(tensor.ToDense(testkit.Must(tensor.Clone(x))))
	for index, v := range dense.All() {
		if slices.EqualFunc(where, index, func(w, i int) bool { return w == all || w == i }) {
			dense.Set(change(v), index...)
		}
	}
	if _, sparse := x.(*tensor.Sparse); sparse {
		return testkit.Must(tensor.ToSparse(dense))
	}
	return dense
}

// placeOf returns the position of a place in a list, from 1, or 0.
func placeOf(found []anomaly.Anomaly, where []int) int {
	return 1 + slices.IndexFunc(found, func(a anomaly.Anomaly) bool { return slices.Equal(a.Where, where) })
}

func find(t *testing.T, x tensor.Tensor) []anomaly.Anomaly {
	return testkit.Must(anomaly.Find(t.Context(), x, anomaly.Options{})).Anomalies
}

func measurements(seed uint64) *synth.Problem {
	return testkit.Must(synth.Create(synth.Options{Shape: []int{30, 20, 24}, Ranks: []int{3}, Seed: seed}))
}

func events(seed uint64) *synth.Problem {
	o := synth.Options{Shape: []int{40, 40, 20}, Ranks: []int{3}, Events: 20000, Seed: seed}
	return testkit.Must(synth.Create(o))
}

func TestCleanDataRaisesFew(t *testing.T) {
	raised := 0
	for seed := range uint64(5) {
		raised += len(find(t, measurements(seed+1).Data)) + len(find(t, events(seed+1).Data))
	}
	t.Logf("%d anomalies in 10 data sets", raised)
	if raised > 5 {
		t.Fail()
	}
}

func TestPlantedPlaceComesFirst(t *testing.T) {
	dense, counts := measurements(1).Data, events(1).Data
	rms := dense.Norm() / math.Sqrt(tensor.Size(dense.Shape()))
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		data   tensor.Tensor
		where  []int
		change func(float64) float64
	}{
		"a spike":         {dense, []int{3, 4, 5}, func(v float64) float64 { return v + 2*rms }},
		"a huge spike":    {dense, []int{3, 4, 5}, func(v float64) float64 { return v + 200*rms }},
		"a stuck sensor":  {dense, []int{7, 2, all}, func(float64) float64 { return rms }},
		"a noisy slice":   {dense, []int{all, 6, all}, func(v float64) float64 { return v + rms*random.NormFloat64() }},
		"a raised slice":  {dense, []int{all, 6, all}, func(v float64) float64 { return v + 5*rms }},
		"a burst":         {counts, []int{5, all, 9}, func(v float64) float64 { return v + 20 }},
		"a silent sender": {counts, []int{steadiest(counts, 9), all, 9}, func(float64) float64 { return 0 }},
	} {
		found := find(t, plant(c.data, c.where, c.change))
		if placeOf(found, c.where) != 1 || len(found) > 3 {
			t.Errorf("%s at %v: found %d, %v", name, c.where, len(found), found[:min(len(found), 4)])
		}
	}
}

func TestManyBurstsDoNotHideEachOther(t *testing.T) {
	const people, times, bursts = 200, 60, 40
	random := rand.New(rand.NewPCG(3, 0))
	cells := tensor.Cells{Index: make([][]int32, 3)}
	for range 20000 {
		cells.Append([]int{random.IntN(people), random.IntN(people), random.IntN(times)}, 1)
	}
	var planted [][]int
	for k := range bursts { // of 150 receivers, and then ever fewer
		sender, time := 5*k, random.IntN(times)
		for _, receiver := range random.Perm(people)[:150-3*k] {
			cells.Append([]int{sender, receiver, time}, 1)
		}
		planted = append(planted, []int{sender, all, time})
	}
	shape := []int{people, people, times}
	testkit.Must(cells.Merge(shape, tensor.Sum))
	found := find(t, testkit.Must(tensor.NewSparse(shape, cells)))
	for _, where := range planted {
		if placeOf(found, where) == 0 {
			t.Errorf("the burst at %v is not listed", where)
		}
	}
	if len(found) > bursts+3 {
		t.Errorf("found %d for %d bursts", len(found), bursts)
	}
}

func TestSenderWhoFallsSilentForGoodIsNamed(t *testing.T) {
	const people, times, sender, last = 30, 20, 7, 16
	random := rand.New(rand.NewPCG(1, 0))
	cells := tensor.Cells{Index: make([][]int32, 3)}
	for index := range testkit.Must(tensor.NewDense([]int{people, people, times}, nil)).All() {
		busy := 2 + math.Sin(float64(index[2])/3)
		if count := math.Floor(random.Float64() * 2 * busy); count > 0 && (index[0] != sender || index[2] <= last) {
			cells.Append(index, count)
		}
	}
	found := find(t, testkit.Must(tensor.NewSparse([]int{people, people, times}, cells)))
	if len(found) == 0 || found[0].Where[0] != sender || found[0].Where[2] <= last {
		t.Errorf("found %v, want sender %d after slice %d first", found, sender, last)
	}
}

func TestADayThatIsHighOrLowAsAWholeIsNamed(t *testing.T) {
	const shops, days, day = 12, 70, 31
	random := rand.New(rand.NewPCG(2, 0))
	week := []float64{9, 9, 9, 9, 9, 6, 5}
	sales := testkit.Must(tensor.NewDense([]int{shops, days}, nil))
	for index := range sales.All() {
		usual := float64(10+index[0]) * week[index[1]%7] * (1 + float64(index[1])/200)
		sales.Set(math.Round(usual+math.Sqrt(usual)*random.NormFloat64()), index...)
	}
	where := []int{all, day}
	for _, x := range []tensor.Tensor{sales, testkit.Must(tensor.ToSparse(sales))} {
		testkit.NoError(t, x.SetAxis(1, tensor.Axis{Bin: "1d"}))
		if found := find(t, x); len(found) > 0 {
			t.Errorf("weekends raise %v", found)
		}
		for reason, factor := range map[anomaly.Reason]float64{anomaly.Low: 0.1, anomaly.High: 5} {
			changed := plant(x, where, func(v float64) float64 { return math.Round(factor * v) })
			found := find(t, changed)
			if placeOf(found, where) != 1 || found[0].Reason != reason {
				t.Fatalf("%T times %g: found %v", x, factor, found)
			}
			testkit.Near(t, "observed over expected", found[0].Observed/found[0].Expected, factor, factor/4)
		}
	}
}

func TestExpectedValueIgnoresTheOutlier(t *testing.T) {
	problem := measurements(2)
	found := find(t, plant(problem.Data, []int{1, 2, 3}, func(float64) float64 { return 1000 }))
	testkit.Near(t, "observed", found[0].Observed, 1000, 0)
	rms := problem.Data.Norm() / math.Sqrt(tensor.Size(problem.Data.Shape()))
	testkit.Near(t, "expected", found[0].Expected, problem.Data.At(1, 2, 3), rms/2)
}

func TestScoresNewSlicesAgainstAModel(t *testing.T) {
	x := measurements(3).Data
	old := testkit.Must(tensor.Select(x, 1, numbers.Below(15)))
	m := testkit.Must(anomaly.Find(t.Context(), old, anomaly.Options{})).Model
	where := []int{4, 1, all}
	fresh := plant(testkit.Must(tensor.Select(x, 1, []int{15, 16, 17})), where, func(float64) float64 { return 0 })
	found := testkit.Must(anomaly.Score(t.Context(), m, fresh, anomaly.FindMode, 0)).Anomalies
	if placeOf(found, where) != 1 || found[0].Reason != anomaly.Stuck {
		t.Errorf("found %v", found)
	}
}

// steadiest returns the sender with most events in the quietest of three slices round a time.
func steadiest(x tensor.Tensor, time int) int {
	totals := make([][3]float64, x.Shape()[0])
	for index, v := range x.All() {
		if k := index[2] - time + 1; k >= 0 && k < 3 {
			totals[index[0]][k] += v
		}
	}
	least := make([]float64, len(totals))
	for sender, three := range totals {
		least[sender] = slices.Min(three[:])
	}
	return floats.MaxIdx(least)
}

var (
	accuracy = flag.Bool("accuracy", false, "plant anomalies in the real data sets")
	seed     = flag.Uint64("seed", 6, "keys where they are planted")
)

func TestPlantedInRealDataAreAmongTheFirstThree(t *testing.T) {
	if !*accuracy {
		t.Skip("needs -accuracy")
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	check := func(name string, x tensor.Tensor, where []int, change func(float64) float64) {
		found := find(t, plant(x, where, change))
		place := placeOf(found, where)
		t.Logf("%s at %v: place %d of %d; %v", name, where, place, len(found), found[:min(len(found), 2)])
		// At school, an hour with no contact is common.
		if (place < 1 || place > 3) && !strings.HasSuffix(name, "contacts: silence") {
			t.Fail()
		}
	}
	read := func(name string) tensor.Tensor {
		return testkit.Must(tensorio.Read(testkit.Data(t, name), tensorio.Options{}))
	}
	for _, name := range []string{"enron-email/emails", "primary-school/contacts", "high-school/contacts"} {
		x := read(name + ".tns.gz")
		time := x.Shape()[2]/2 + random.IntN(x.Shape()[2]/3)
		sender := random.IntN(x.Shape()[0])
		check(name+": a burst", x, []int{sender, all, time}, func(v float64) float64 { return v + 3 })
		check(name+": silence", x, []int{steadiest(x, time), all, time}, func(float64) float64 { return 0 })
	}
	for _, name := range []string{"hangzhou-metro", "birmingham-parking", "los-loop-speed"} {
		x := read(name + "/tensor.npy")
		reading := math.NaN()
		var where []int
		for math.IsNaN(reading) {
			where = []int{random.IntN(x.Shape()[0]), random.IntN(x.Shape()[1]), all}
			reading = x.At(where[0], where[1], x.Shape()[2]/2)
		}
		check(name+": stuck", x, where, func(float64) float64 { return reading })
	}
}
