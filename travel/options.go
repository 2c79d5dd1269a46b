package travel

import (
	"cmp"
	"slices"
	"time"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// The defaults of Options.
const (
	DefaultRank     = 5
	DefaultSlots    = 24
	DefaultHalfLife = 20 * time.Minute
	DefaultTol      = 1e-3
	DefaultMaxIter  = 200
)

// NoTol runs exactly MaxIter sweeps, as the value of Options.Tol.
const NoTol = fitting.NoTol

// mostSlots gives one to each minute.
const mostSlots = day / 60

// Options are the choices of a fit. The zero value of each is its default.
type Options struct {
	// Ranks is the core's size in links, drivers and slots, or one size for all.
	Ranks []int `json:"ranks,omitempty"`
	// Slots is how many equal slots a day has. The tensor has twice as many.
	Slots int `json:"slots,omitempty"`
	// HalfLife is the time in which a recent trip loses half of its say.
	HalfLife time.Duration `json:"half_life,omitempty"`
	// Links, if not nil, must list every link of the trips.
	Links *Links `json:"-"`
	// Test, if not nil, holds trips that are to be scored. Only trips that had
	// ended before its first began are fitted, and the rest are folded in.
	Test *Trips `json:"-"`

	// The rest are as in the package tucker.

	Tol             float64                  `json:"tol,omitempty"`
	MaxIter         int                      `json:"max_iter,omitempty"`
	Seed            uint64                   `json:"seed,omitempty"`
	Threads         int                      `json:"threads,omitempty"`
	Progress        func(model.Progress)     `json:"-"`
	Checkpoint      func(*model.Model) error `json:"-"`
	CheckpointEvery time.Duration            `json:"-"`
	Resume          *model.Model             `json:"-"`
}

// Replay returns the options with which a model was fitted.
func Replay(m *model.Model) (o Options, err error) {
	if !IsModel(m) {
		return o, errNoTrips
	}
	err = fitting.Replay(m, &o)
	return o, err
}

// settle fills in the defaults that do not depend on the data, and checks the rest.
func (o *Options) settle() error {
	o.Slots = cmp.Or(o.Slots, DefaultSlots)
	o.HalfLife = cmp.Or(o.HalfLife, DefaultHalfLife)
	o.Tol, o.MaxIter = cmp.Or(o.Tol, DefaultTol), cmp.Or(o.MaxIter, DefaultMaxIter)
	switch {
	case o.Slots < 1 || o.Slots > mostSlots:
		return fitting.Refuse("slots", "must be from 1 to %d, not %d", mostSlots, o.Slots)
	case o.HalfLife < time.Second:
		return fitting.Refuse("half-life", "must be at least 1s, not %v", o.HalfLife)
	case o.Links != nil:
		return o.Links.check()
	}
	return nil
}

// ranks returns the core's size. The default shrinks to fit a small tensor.
func (o *Options) ranks(shape []int) []int {
	if len(o.Ranks) > 0 {
		return o.Ranks
	}
	ranks := slices.Clone(shape)
	for mode, size := range shape {
		ranks[mode] = min(size, DefaultRank)
	}
	ranks[driverMode] = min(ranks[driverMode], ranks[linkMode]*ranks[slotMode])
	ranks[linkMode] = min(ranks[linkMode], ranks[driverMode]*ranks[slotMode])
	ranks[slotMode] = min(ranks[slotMode], ranks[linkMode]*ranks[driverMode])
	return ranks
}
