package cli

import (
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/polyad-go/polyad"
)

// refresh is how often the bar is drawn, so a quick fit shows none.
const refresh = 100 * time.Millisecond

// A progress bar shows a running fit on a terminal. A nil one shows nothing.
type progress struct {
	bar   *progressbar.ProgressBar
	drawn time.Time
}

func (t *terminal) newProgress() *progress {
	screen, ok := t.stderr.(*os.File)
	if t.quiet || !ok || !term.IsTerminal(int(screen.Fd())) {
		return nil
	}
	return &progress{drawn: time.Now(), bar: progressbar.NewOptions(1,
		progressbar.OptionSetWriter(screen),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(false), // most fits stop well short of the cap
		progressbar.OptionSetElapsedTime(true),
	)}
}

// show draws the bar. Like clear, it ignores a terminal that has gone away.
func (p *progress) show(state polyad.Progress) {
	if p == nil || time.Since(p.drawn) < refresh {
		return
	}
	var words []string
	if !math.IsNaN(state.Value) {
		words = append(words, fmt.Sprintf("%s %.6f", state.Measure, state.Value))
	}
	done, most := state.Sweep, state.MaxIter
	if state.Passes > 0 {
		whole, share := math.Modf(state.Passes)
		words = append(words, fmt.Sprintf("pass %.0f over the file", whole+1))
		done, most = int(100*share), 100
	}
	if done >= most {
		return
	}
	p.drawn = time.Now()
	p.bar.ChangeMax(most)
	_ = p.bar.Set(done)
	p.bar.Describe(strings.Join(words, ", "))
}

func (p *progress) clear() {
	if p != nil {
		_ = p.bar.Clear()
	}
}
