package travel

// weighted sums weights, values and their squares.
type weighted struct{ weight, sum, squares float64 }

func (w *weighted) add(weight, v float64) {
	w.weight += weight
	w.sum += weight * v
	w.squares += weight * v * v
}

// mean returns the mean with a prior that has some weight of its own.
func (w weighted) mean(prior, weight float64) float64 {
	return (w.sum + weight*prior) / (w.weight + weight)
}

func (w weighted) meanOr(none float64) float64 {
	if w.weight == 0 {
		return none
	}
	return w.sum / w.weight
}
