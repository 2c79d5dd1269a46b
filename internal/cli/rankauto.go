package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/diagnose"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
)

// A rankValue is a --rank that is a number or auto.
type rankValue string

func (r *rankValue) define(set *pflag.FlagSet) {
	set.StringVarP((*string)(r), "rank", "r", "", "fit `R` components; auto chooses them, as the command rank does")
}

func (r rankValue) auto() bool { return strings.EqualFold(string(r), "auto") }

// number returns the rank that was given, or 0.
func (r rankValue) number() int {
	rank, _ := strconv.Atoi(string(r))
	return rank
}

func (r rankValue) check(set *pflag.FlagSet) error {
	if set.Changed("rank") && !r.auto() && (r.number() < 1 || r.number() > model.MaxRank) {
		return usagef("--rank must be from 1 to %d, or auto, not %s", model.MaxRank, r)
	}
	return nil
}

// A rankChoice is how --rank auto chose. Until it has, it adds nothing to a fit.
type rankChoice struct {
	samples  int // the mode that split-half validation divides
	evidence *diagnose.Evidence
	took     time.Duration
}

func (c *rankChoice) make(ctx context.Context, x tensor.Tensor, o cp.Options) (rank int, err error) {
	began := time.Now()
	// These are meant for the fit that follows.
	o.Starts, o.Tol, o.MaxIter = 0, 0, 0
	c.evidence, err = diagnose.Ranks(ctx, x, nil, diagnose.Options{Options: o, Samples: c.samples})
	if err != nil {
		return 0, err
	}
	c.took = time.Since(began)
	return c.evidence.Suggested, nil
}

func (c *rankChoice) addTo(f *fitted) {
	if e := c.evidence; e != nil && f.model != nil {
		f.setup += c.took
		f.add(
			evidenceObject(e),
			func(p *page) { p.verdict(e) },
			func() []report.Section { return []report.Section{e.Section()} },
		)
	}
}
