package cp

import (
	"cmp"

	"github.com/polyad-go/polyad/internal/engine/descent"
	"github.com/polyad-go/polyad/internal/method/gcp"
)

// sampleCost is about how many nanoseconds a cell of a batch takes.
func sampleCost(rank, order int) float64 { return float64(order) * (10 + 1.5*float64(rank)) }

// roomToFinish reports whether the vectors of L-BFGS are small, or small beside the data.
func (e *generalised) roomToFinish() bool {
	const small, forEntry = 1 << 24, 8 // numbers
	numbers := 0.0
	for _, size := range e.cells.WholeShape() {
		numbers += descent.Vectors * float64(size) * float64(e.cells.rank)
	}
	return numbers <= max(small, forEntry*e.cells.wholeListed)
}

// planEpochs makes an epoch one pass over the entries, unless that would take far
// longer than judging it does, and at least a hundred steps.
func (e *generalised) planEpochs(j *job) {
	const defaultRate, leastBatch, mostBatch, leastSteps, mostJudged = 0.03, 32, 2048, 100, 10
	entries, rank := int(e.cells.wholeListed), e.cells.rank
	judged := e.Cost(rank) / sampleCost(rank, len(e.Factors))
	samples := max(judged, min(float64(entries), mostJudged*judged))
	s := gcp.Schedule{Adam: e.method == Adam, Rate: cmp.Or(j.Step, defaultRate), Tol: e.tol}
	s.Finish = j.Tol != NoTol && !e.estimated && !j.Offsets && e.roomToFinish()
	s.Batch = cmp.Or(j.Batch, max(leastBatch, min(entries/10, mostBatch)))
	s.Steps = max(int(samples)/s.Batch, min(leastSteps, 1+leastSteps*mostBatch/s.Batch))
	s.Batch = 1 + (s.Batch-1)/e.Split.All().Size() // each process draws its share
	if j.Resume != nil {
		s.Epoch = uint64(len(j.Resume.Run.History))
		if state := j.Resume.Run.State; len(state) == 1 && state[0] > 0 && state[0] <= 1 {
			s.Rate = state[0]
		}
	}
	e.schedule = s
	e.population = e.cells.shuffled(e.loss, e.dataScale)
}
