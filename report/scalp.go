package report

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/canvas"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Scalp is a panel that spreads values at electrodes over a head seen from
// above, nose up.
type Scalp struct {
	Title string
	// X runs towards the right ear and Y towards the nose, from the vertex. The
	// outline of the head has radius 1; the map grows to hold what lies beyond.
	X, Y []float64
	// Values holds a value for each electrode. NaN leaves it out of the map.
	Values []float64
	// Labels, if given, names the electrodes. The strongest are shown.
	Labels []string
	// Z gives the colour bar its title and, if wanted, its range.
	Z Axis
}

const (
	maxElectrodes = 1024
	scalpSide     = 57 // nodes
	namedPeaks    = 3
)

func (s Scalp) check() error {
	n := len(s.Values)
	switch {
	case len(s.X) != n || len(s.Y) != n || s.Labels != nil && len(s.Labels) != n || !numbers.AllFinite(s.X, s.Y):
		return fmt.Errorf("it needs a finite position, and a label if any, for each of %d values", n)
	case n > maxElectrodes:
		return fmt.Errorf("%d electrodes are above the limit of %d", n, maxElectrodes)
	case !slices.ContainsFunc(s.Values, numbers.Finite):
		return errors.New("it has no values")
	}
	return nil
}

func (Scalp) height(width vg.Length) vg.Length { return min(0.8*width, 170) + titleHeight }

func (s Scalp) draw(c draw.Canvas) {
	scale := scaleOf(mat.NewVecDense(len(s.Values), s.Values), s.Z, contourBands)
	room := draw.Crop(titled(c, s.Title), 0, -scale.keyWidth(s.Z.Title), 0, 0)
	reach := 1.0
	for k, x := range s.X {
		reach = max(reach, 1.02*math.Hypot(x, s.Y[k]))
	}
	half := min(room.Size().X, room.Size().Y) / 2
	centre := room.Center()
	unit := half / vg.Length(max(reach, 1.14))
	at := func(x, y float64) vg.Point { return centre.Add(vg.Point{X: vg.Length(x), Y: vg.Length(y)}.Scale(unit)) }
	scale.paintLevels(c, scale.levels(s.disc(reach, at)))
	drawHead(c, at)
	s.drawElectrodes(room, at)
	scale.drawKey(part(c, centre.X-half, centre.Y-0.7*half, centre.X+half, centre.Y+0.7*half), s.Z.Title)
}

// disc samples the map on a square grid bent to fill a disc.
func (s Scalp) disc(radius float64, at func(x, y float64) vg.Point) grid {
	surface := s.spline()
	places := make([]vg.Point, scalpSide*scalpSide)
	values := make([]float64, scalpSide*scalpSide)
	for k := range values {
		u := 2*float64(k%scalpSide)/(scalpSide-1) - 1
		v := 2*float64(k/scalpSide)/(scalpSide-1) - 1
		x, y := radius*u*math.Sqrt(1-v*v/2), radius*v*math.Sqrt(1-u*u/2)
		places[k], values[k] = at(x, y), surface(x, y)
	}
	return grid{
		scalpSide,
		scalpSide,
		func(i, j int) (vg.Point, float64) { return places[i*scalpSide+j], values[i*scalpSide+j] },
	}
}

// spline returns the thin-plate spline through the electrodes' values (Duchon
// 1977). A little smoothing lets electrodes coincide or lie on a line.
func (s Scalp) spline() func(x, y float64) float64 {
	const smoothing = 1e-6
	known := slices.DeleteFunc(numbers.Below(len(s.Values)), func(k int) bool { return !numbers.Finite(s.Values[k]) })
	n := len(known)
	basis := func(x, y float64) []float64 {
		terms := make([]float64, 0, n+3)
		for _, k := range known {
			squared := (x-s.X[k])*(x-s.X[k]) + (y-s.Y[k])*(y-s.Y[k])
			terms = append(terms, squared*math.Log(max(squared, 1e-300)))
		}
		return append(terms, 1, x, y)
	}
	system := mat.NewDense(n+3, n+3, nil)
	values := mat.NewVecDense(n+3, nil)
	for row, k := range known {
		terms := basis(s.X[k], s.Y[k])
		terms[row] = smoothing
		system.SetRow(row, terms)
		system.SetCol(row, terms)
		values.SetVec(row, s.Values[k])
	}
	system.Set(n+1, n+1, -smoothing)
	system.Set(n+2, n+2, -smoothing)
	weights := linalg.SolveSquare(system, values)
	return func(x, y float64) float64 { return mat.Dot(weights, mat.NewVecDense(n+3, basis(x, y))) }
}

func drawHead(c draw.Canvas, at func(x, y float64) vg.Point) {
	path := append(circle(at(0, 0), at(1, 0).X-at(0, 0).X), polyline(at(-0.15, 0.989), at(0, 1.13), at(0.15, 0.989))...)
	for _, side := range []float64{-1, 1} {
		path.Move(at(side*0.989, 0.15))
		path.CubeTo(at(side*1.13, 0.26), at(side*1.13, -0.3), at(side*0.98, -0.2))
	}
	stroke(c, ink, lineWidth, path)
}

func (s Scalp) drawElectrodes(c draw.Canvas, at func(x, y float64) vg.Point) {
	var dots vg.Path
	for k, x := range s.X {
		dots = append(dots, circle(at(x, s.Y[k]), 0.6)...)
	}
	fill(c, ink, dots)
	var named []vg.Point
	strongest := rising(len(s.Labels), func(k int) float64 { return -math.Abs(s.Values[k]) })
	strongest = slices.DeleteFunc(strongest, func(k int) bool { return !numbers.Finite(s.Values[k]) })
	for _, k := range strongest[:min(namedPeaks, len(strongest))] {
		label := canvas.Fit(s.Labels[k], tickSize, 4*tickSize)
		p := at(s.X[k], s.Y[k]).Add(vg.Point{Y: 5})
		near := func(q vg.Point) bool {
			return math.Abs(float64(p.X-q.X)) < 4*tickSize && math.Abs(float64(p.Y-q.Y)) < rowPitch
		}
		half := textWidth(label)/2 + 1
		if label != "" && !slices.ContainsFunc(named, near) {
			named = append(named, p)
			fill(c, color.NRGBA{R: 255, G: 255, B: 255, A: 200}, box(p.X-half, p.Y-3.5, p.X+half, p.Y+3.5).Path())
			c.FillText(small(text.XCenter), p, label)
		}
	}
}
