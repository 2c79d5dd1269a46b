package fitting_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/dev/testkit/planted"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// interrupt returns the model and the last checkpoint of a fit that is cancelled
// after some rounds of sweeps, and whether that cut it short.
func (f family) interrupt(t *testing.T, x tensor.Tensor, o option.Set, rounds int) (m, saved *model.Model, cut bool) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.CheckpointEvery = 1
	o.Checkpoint = func(m *model.Model) error { saved = m; return nil }
	o.Progress = func(model.Progress) {
		rounds--
		if rounds == 0 {
			cancel()
		}
	}
	r, err := f.fit(ctx, x, o)
	if !errors.Is(err, context.Canceled) {
		testkit.NoError(t, err)
	}
	return r.Model, saved, err != nil
}

// Each start is too short to converge, so that they all end differently.
var manyStarts = option.Set{Starts: 120, MaxIter: 3, Init: "random", Threads: 1}

func TestResumingManyStartsGivesTheUninterruptedResult(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x := labelled(30, f.shape...)
		for seed := range uint64(4) {
			o := manyStarts
			o.Seed = seed + 1
			want := f.mustFit(t, x, o)
			interrupted, saved, cut := f.interrupt(t, x, o, 5)
			if !cut {
				t.Fatal("the fit ended before it was interrupted")
			}
			for _, from := range []*model.Model{interrupted, saved} {
				o.Resume = from
				got := f.mustFit(t, x, o)
				if !planted.Identical(got.Model, want.Model) || !reflect.DeepEqual(got.Run, want.Run) {
					t.Errorf("seed %d: got %+v\nwant %+v", o.Seed, got.Run, want.Run)
				}
			}
		}
	})
}

func TestAFitThatIsInterruptedAgainAndAgainEnds(t *testing.T) {
	eachFamily(t, func(t *testing.T, f family) {
		x, o := labelled(30, f.shape...), option.Set{Starts: 3, Init: "random", Tol: 1e-9}
		want := f.mustFit(t, x, o)
		var m *model.Model
		for cut, rounds := true, 2; cut; rounds += 2 {
			m, _, cut = f.interrupt(t, x, o, rounds)
			o.Resume = m
		}
		testkit.Near(t, "error", m.Run.Error, want.Run.Error, 1e-7)
		if !slices.Equal(m.Run.Options, want.Run.Options) {
			t.Errorf("the record is %s, not %s", m.Run.Options, want.Run.Options)
		}
	})
}

func TestADamagedRecordOfStartsIsRefused(t *testing.T) {
	f := families["cp"]
	x := labelled(1, f.shape...)
	m := f.mustFit(t, x, option.Set{MaxIter: 1})
	m.Run.Options = []byte(`{"unfinished":{"starts":3,"saved":0,"pending":[7]}}`)
	_, err := f.fit(t.Context(), x, option.Set{Resume: m.Model})
	wantRefusal(t, err, "resume")
}
