package tensorio

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A TensorOutline is what is known of a tensor before it is made.
type TensorOutline struct {
	Shape []int
	// Listed says that the tensor is sparse or observed, and lists that many
	// Entries.
	Listed  bool
	Entries int
	// Observed says that its unlisted cells are missing.
	Observed bool
}

// Outline returns the outline of a tensor that exists.
func Outline(x tensor.Tensor) TensorOutline {
	_, dense := x.(*tensor.Dense)
	_, observed := x.(*tensor.Observed)
	return TensorOutline{Shape: x.Shape(), Listed: !dense, Entries: tensor.Len(x), Observed: observed}
}

// bytes estimates the size of a file whose values take that many bytes each.
func (t TensorOutline) bytes(valueSize int) float64 {
	if t.Listed {
		return float64(t.Entries) * float64(valueSize+4*len(t.Shape))
	}
	return tensor.Size(t.Shape) * float64(valueSize)
}

// A ModelOutline is what is known of a model before it is fitted.
type ModelOutline struct {
	Kind  model.Kind
	Shape []int
	// Axes, if not nil, names the modes, after which a folder's files are called.
	Axes []tensor.Axis
	// Ranks holds the rank of each mode, or one for all. It may be empty if the
	// fit chooses them.
	Ranks []int
	// Offsets says that the model has a mean or offsets.
	Offsets      bool
	Link         model.Link
	Preprocessed bool
	// Center lists the modes across which the data was centred.
	Center []int
	// Normalise and CLR are as in [model.Steps].
	Normalise, CLR []int
	// Draws says that the model has posterior draws.
	Draws bool
}

// fibreSteps returns the steps that keep a number for each fibre.
func (m ModelOutline) fibreSteps() model.Steps {
	return model.Steps{Normalise: m.Normalise, CLR: m.CLR, Center: m.Center}
}

func outlineOfModel(m *model.Model) ModelOutline {
	o := ModelOutline{
		Kind:         m.Kind,
		Shape:        m.Shape(),
		Axes:         axesOf(m),
		Ranks:        m.Ranks(),
		Link:         m.Link,
		Preprocessed: m.Preprocessing != nil,
		Draws:        m.Draws != nil,
		Center:       stepsOf(m).Center,
		Normalise:    stepsOf(m).Normalise,
		CLR:          stepsOf(m).CLR,
		Offsets:      m.Mean != 0 || slices.ContainsFunc(m.Offsets, func(v []float64) bool { return len(v) > 0 }),
	}
	if !m.Kind.HasCore() {
		o.Ranks = []int{m.Rank()}
	}
	return o
}

// axesOf returns an axis for each mode, even of a model that has none.
func axesOf(m *model.Model) []tensor.Axis {
	axes := make([]tensor.Axis, len(m.Factors))
	copy(axes, m.Axes)
	return axes
}

// String describes the model, as in "rank-3 cp model of a 5×201×61 tensor".
func (m ModelOutline) String() string {
	sizes := make([]string, len(m.Shape))
	for mode, size := range m.Shape {
		sizes[mode] = "?"
		if size > 0 {
			sizes[mode] = strconv.Itoa(size)
		}
	}
	return fmt.Sprintf("rank-%s %s model of a %s tensor", tensor.FormatShape(m.Ranks), m.Kind, strings.Join(sizes, "×"))
}

// rank returns a mode's rank, or 1 if it is not known yet.
func (m ModelOutline) rank(mode int) int {
	if len(m.Ranks) == 0 {
		return 1
	}
	return m.Ranks[min(mode, len(m.Ranks)-1)]
}

func (m ModelOutline) bytes() float64 {
	values, core := 0.0, 1.0
	for mode, size := range m.Shape {
		values += float64(size) * float64(m.rank(mode))
		core *= float64(m.rank(mode))
	}
	if m.Kind.HasCore() {
		values += core
	}
	if m.Kind == model.PARAFAC2 && len(m.Shape) == 3 {
		values += tensor.Size(m.Shape[:model.ChannelMode]) * float64(m.rank(0))
	}
	return 8 * values
}

// multilinearOnly returns an error if the model is more than its weights or
// core and its factors, which is all that the toolboxes' forms hold.
func multilinearOnly(m ModelOutline) error {
	var extra string
	switch {
	case m.Kind == model.PARAFAC2:
		extra = "profiles"
	case m.Offsets:
		extra = "offsets"
	case m.Link != model.Identity:
		extra = string(m.Link) + " link"
	case m.Preprocessed:
		extra = "preprocessing"
	default:
		return nil
	}
	return errors.New("this form has no place for the model's " + extra + "; use .npz")
}
