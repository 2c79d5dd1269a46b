package report

import (
	"cmp"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/canvas"
)

// A ruler is an axis with the values that it must hold.
type ruler struct {
	Axis
	span
	fractions  bool    // whether any value is not a whole number
	margin     float64 // left free at each end, as a share of the span
	reversed   bool
	continuous bool // whether a sample of the labels is enough
}

func newRuler(a Axis, margin float64) *ruler {
	return &ruler{Axis: a, span: emptySpan(), margin: margin}
}

func (r *ruler) shows(v float64) bool { return numbers.Finite(v) && (!r.Log || v > 1e-290) }

func (r *ruler) hold(values ...float64) {
	for _, v := range values {
		if r.shows(v) {
			r.span.hold(v)
			r.fractions = r.fractions || v != math.Round(v)
		}
	}
}

// settle fixes the range.
func (r *ruler) settle() {
	if r.Zero {
		r.hold(0)
	}
	r.Log = r.Log && r.lo <= r.hi // unless there is nothing to show
	s := r.proper()
	switch {
	case r.Min < r.Max && r.shows(r.Min) && r.shows(r.Max):
		r.span = span{r.Min, r.Max}.proper()
		r.fractions = r.fractions || r.Max-r.Min < 3
	case r.Log:
		grow := math.Exp(r.margin * (math.Log(s.hi) - math.Log(s.lo)))
		r.span = span{max(s.lo/grow, 1e-300), min(s.hi*grow, 1e307)}
	default:
		grow := r.margin * (s.hi - s.lo)
		r.span = span{s.lo - grow, s.hi + grow}
		r.fractions = r.fractions || s.hi-s.lo <= 1
		if s.lo == 0 {
			r.lo = 0
		}
	}
}

// place returns how far along the ruler a value lies, from 0 to 1.
func (r *ruler) place(v float64) float64 {
	share := r.share(v)
	if r.Log {
		share = span{math.Log(r.lo), math.Log(r.hi)}.share(math.Log(max(v, r.lo)))
	}
	if r.reversed {
		share = 1 - share
	}
	return min(max(share, 0), 1)
}

// named returns the ticks of every so many labels, each cut to a width.
func (r *ruler) named(stride int, room vg.Length) (ticks []plot.Tick) {
	for i := 0; i < len(r.Labels); i += stride {
		if at := float64(i + 1); r.lo <= at && at <= r.hi {
			ticks = append(ticks, plot.Tick{Value: at, Label: cmp.Or(canvas.Fit(r.Labels[i], tickSize, room), " ")})
		}
	}
	return ticks
}

func (r *ruler) numbered(count int) []plot.Tick {
	if r.Log {
		return logTicks(r.span, count)
	}
	return linearTicks(r.span, count, !r.fractions)
}

// stride returns at every how many positions there is room for a label.
func (r *ruler) stride(length, pitch vg.Length) int {
	return max(1, int(math.Ceil(min(r.hi-r.lo, 1e9)*float64(pitch/max(length, pitch)))))
}

// down returns the ticks of a vertical ruler in a panel of that size.
func (r *ruler) down(size vg.Point) []plot.Tick {
	if r.Labels == nil {
		return r.numbered(min(max(int(size.Y/30), 3), 6))
	}
	return r.named(r.stride(size.Y, tickSize), 0.42*size.X)
}

// across returns the ticks of a horizontal ruler in a panel, and whether
// their labels must stand upright for all of them to fit.
func (r *ruler) across(size vg.Point) (ticks []plot.Tick, upright bool) {
	length := size.X
	if r.Labels == nil {
		return r.numbered(min(max(int(length/36), 2), 8)), false
	}
	const room, gap = 62, 5
	ticks = r.named(r.stride(length, tickSize), room)
	stride := r.stride(length, widest(ticks)+gap)
	if stride > 1 && !r.continuous && len(ticks) == len(r.Labels) && widest(ticks) > 2*tickSize {
		return r.named(1, min(uprightRoom, size.Y/3)), true
	}
	return r.named(stride, room), false
}

// uprightRoom is the most height that upright labels take.
const uprightRoom = 62

func widest(ticks []plot.Tick) (width vg.Length) {
	for _, tick := range ticks {
		width = max(width, textWidth(tick.Label))
	}
	return width
}

func (r *ruler) configure(axis *plot.Axis, ticks []plot.Tick, length vg.Length) {
	for k := range ticks {
		ticks[k].Value = r.place(ticks[k].Value)
	}
	axis.Min, axis.Max = 0, 1
	axis.Padding = 0
	axis.Label.Text = canvas.Fit(r.Title, labelSize, length)
	axis.Label.Padding = 3
	axis.Label.TextStyle = canvas.Text(labelSize, text.XCenter, text.YBottom)
	axis.Tick.Label = canvas.Text(tickSize, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign)
	axis.Tick.Marker = plot.ConstantTicks(ticks)
	axis.Tick.Length = 2.5
	axis.Color, axis.Tick.Color = ink, ink
}
