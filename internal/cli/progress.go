package cli

import (
	"fmt"
	"math"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// refresh is how often the bar is drawn, so a quick fit shows none.
const refresh = 100 * time.Millisecond

// A progress bar shows a running fit on a terminal. A nil one shows nothing.
type progress struct {
	bar   *progressbar.ProgressBar
	drawn time.Time
}

func (s *session) newProgress() *progress {
	terminal, ok := s.stderr.(*os.File)
	if s.quiet || !ok || !term.IsTerminal(int(terminal.Fd())) {
		return nil
	}
	return &progress{drawn: time.Now(), bar: progressbar.NewOptions(1,
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false), // most fits stop well short of the cap
		progressbar.OptionSetElapsedTime(true),
	)}
}

// show draws the bar. Like clear, it ignores a terminal that has gone away.
func (p *progress) show(sweep, maxIter int, relativeError float64) {
	p.showMeasure(sweep, maxIter, "fit", 1-relativeError)
}

// showMeasure is show with another measure than the fit. It leaves NaN out.
func (p *progress) showMeasure(sweep, maxIter int, name string, value float64) {
	if p == nil || time.Since(p.drawn) < refresh || sweep >= maxIter {
		return
	}
	p.drawn = time.Now()
	p.bar.ChangeMax(maxIter)
	_ = p.bar.Set(sweep)
	if !math.IsNaN(value) {
		p.bar.Describe(fmt.Sprintf("%s %.6f", name, value))
	}
}

func (p *progress) clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}
