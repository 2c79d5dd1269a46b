package cli

import (
	"fmt"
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
	if p == nil || time.Since(p.drawn) < refresh || sweep >= maxIter {
		return
	}
	p.drawn = time.Now()
	p.bar.ChangeMax(maxIter)
	_ = p.bar.Set(sweep)
	p.bar.Describe(fmt.Sprintf("fit %.6f", 1-relativeError))
}

func (p *progress) clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}
