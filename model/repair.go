package model

import "fmt"

// A Flaw is a fault that a default fit looks for in its own answer.
type Flaw string

// The flaws.
const (
	// LostComponent means that the residual held a component worth more than one in the model.
	LostComponent Flaw = "lost-component"
	// Cancelling means that components grew large and cancelled each other.
	Cancelling Flaw = "degenerate"
	// Runaway means that the model grew where no data holds it.
	Runaway Flaw = "runaway"
)

// A Repair is what a fit did about a flaw.
type Repair struct {
	Flaw Flaw `json:"flaw"`
	// Replaced counts the components that gave way to better ones.
	Replaced int `json:"replaced,omitempty"`
	// L2 is the weight of the penalty that the fit added, in the sense of the option.
	L2 float64 `json:"l2,omitempty"`
	// The model's error and least congruence are given from before and after.
	ErrorBefore      float64 `json:"error_before"`
	ErrorAfter       float64 `json:"error_after"`
	CongruenceBefore float64 `json:"congruence_before"`
	CongruenceAfter  float64 `json:"congruence_after"`
}

// String says what was done and what it did to the error. It names options in backquotes.
func (r Repair) String() string {
	if r.Flaw == LostComponent {
		return fmt.Sprintf("Replaced %d of the components by better ones from the residual: "+
			"the error went from %.6g to %.6g.", r.Replaced, r.ErrorBefore, r.ErrorAfter)
	}
	if r.L2 == 0 {
		return fmt.Sprintf("Components cancelled each other (least congruence %.3f), so they were rotated "+
			"to be orthogonal, which leaves the error as it was.", r.CongruenceBefore)
	}
	flaw := "The model grew where no data holds it"
	if r.Flaw == Cancelling {
		flaw = fmt.Sprintf("Components cancelled each other (least congruence %.3f, now %.3f)",
			r.CongruenceBefore, r.CongruenceAfter)
	}
	return fmt.Sprintf("%s, so the fit added a penalty, `l2=%.3g`. That changed the error by %+.2g%%, from %.6g; "+
		"`l2=0` fits without it.", flaw, r.L2, 100*(r.ErrorAfter/r.ErrorBefore-1), r.ErrorBefore)
}

// AddedL2 returns the weight of the penalty that the fit added by itself, or 0. The run
// may be nil.
func (r *Run) AddedL2() (l2 float64) {
	if r == nil {
		return 0
	}
	for _, repair := range r.Repairs {
		l2 = max(l2, repair.L2)
	}
	return l2
}
