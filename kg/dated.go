package kg

// This file holds what TNTComplEx adds to ComplEx. A relation's vector at a time is
//
//	u + v∘τ,
//
// where u is its row as in ComplEx, v its timed row and τ the time's row.

// relationAt returns a relation's vector at a time, perhaps in scratch.
func (e embedding) relationAt(scratch []float32, relation int32, time float64) []float32 {
	static := e.table.Row(e.relationRow(relation))
	if !e.times.dated() {
		return static
	}
	e.product(scratch, e.table.Row(e.timedRow(relation)), e.timeAt(scratch, time))
	addScaled(scratch, 1, static)
	return scratch
}

// timeAt returns a time's vector, perhaps in scratch. Between two rows it is
// interpolated, and beyond the first or the last it is that row.
func (e embedding) timeAt(scratch []float32, time float64) []float32 {
	rows, places := e.timeRows(), e.times.Places
	next, found := e.times.row(time)
	switch {
	case found || next == 0:
		return rows.Row(next)
	case next == len(places):
		return rows.Row(next - 1)
	}
	share := float32((time - places[next-1]) / (places[next] - places[next-1]))
	clear(scratch)
	addScaled(scratch, 1-share, rows.Row(next-1))
	addScaled(scratch, share, rows.Row(next))
	return scratch
}

// timeRows returns the time factor, whose last row is that of anyTime.
func (e embedding) timeRows() matrix { return e.table.RowRange(e.firstTimeRow(), e.rows()) }

// averageTimes sets the row of anyTime to the mean of the others.
func (e embedding) averageTimes() {
	if !e.times.dated() {
		return
	}
	rows, count := e.timeRows(), len(e.times.Places)
	mean := rows.Row(count)
	clear(mean)
	for i := range count {
		addScaled(mean, 1/float32(count), rows.Row(i))
	}
}

// A timeLearner differentiates the terms of the loss that involve time: the scores
// through v∘τ, n3·Σ|v∘τ|³ for each answer, and, for each answer too,
//
//	smoothness · the mean over neighbouring times of Σ|τ′ − τ|³.
type timeLearner struct {
	embedding
	n3, smoothness float32
	stiffness      []float32

	// gradient is that of the time factor, all of which moves in every step.
	gradient matrix
	// vector and slope are scratch.
	vector, slope []float32
}

func newTimeLearner(e embedding, o Options) *timeLearner {
	t := &timeLearner{
		embedding:  e,
		smoothness: float32(max(o.Smoothness, 0)),
		stiffness:  e.times.stiffness(),
		vector:     make([]float32, e.width),
		slope:      make([]float32, e.width),
	}
	t.gradient.Reshape(e.timeRows().Rows, e.width)
	t.gradient.Zero()
	return t
}

// addQuestion passes on the gradient in a question's relation vector to v and τ,
// with that of their penalty, which it returns.
func (t *timeLearner) addQuestion(q question, gradient []float32, named *rowGradients) float64 {
	row, _ := t.times.row(q.time)
	time, timed := t.timeRows().Row(row), t.table.Row(t.timedRow(q.relation))
	t.product(t.vector, timed, time)
	copy(t.slope, gradient)
	penalty := t.addN3(t.slope, t.vector, t.n3*float32(len(q.answers)))
	t.addAdjoint(named.of(t.timedRow(q.relation), 0), t.slope, time)
	t.addAdjoint(t.gradient.Row(row), t.slope, timed)
	return float64(penalty)
}

// finish ends a batch. It gives use the gradient in the times'
// rows, and returns the smoothness penalty.
func (t *timeLearner) finish(batch []question, use func(row int, gradient []float32)) (penalty float64) {
	rows, count := t.timeRows(), len(t.times.Places)
	var answers float32
	for _, q := range batch {
		answers += float32(len(q.answers))
	}
	for i, stiffness := range t.stiffness {
		copy(t.vector, rows.Row(i+1))
		addScaled(t.vector, -1, rows.Row(i))
		clear(t.slope)
		penalty += float64(t.addN3(t.slope, t.vector, stiffness*t.smoothness*answers/float32(count-1)))
		addScaled(t.gradient.Row(i+1), 1, t.slope)
		addScaled(t.gradient.Row(i), -1, t.slope)
	}
	for i := range count { // the row of anyTime is their mean
		addScaled(t.gradient.Row(i), 1/float32(count), t.gradient.Row(count))
	}
	use(t.firstTimeRow(), t.gradient.Data[:count*t.width])
	t.gradient.Zero()
	return penalty
}
