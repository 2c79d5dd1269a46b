package synth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// An ExampleInfo names and describes an example.
type ExampleInfo struct {
	Name, Description string
}

var examples = []struct {
	ExampleInfo
	simulate func(*rand.Rand) (*Problem, error)
}{
	{ExampleInfo{"fluorescence", "simulated fluorescence of 12 noisy mixtures of three fluorophores"}, fluorescence},
	{ExampleInfo{"grades", "simulated grades of 264 students, of six groups, in 319 courses (0 is no grade)"}, grades},
	{ExampleInfo{"ratings", "simulated ratings, from 1 to 5, by 120 users of 80 items in four contexts"}, ratings},
	{ExampleInfo{"company", "simulated knowledge graph of 120 people with their teams, cities and skills"}, company},
	{ExampleInfo{"contacts", "simulated meetings among 60 pupils of four classes over 12 hours"}, contacts},
	{ExampleInfo{"chromatography", "simulated GC-MS of 16 mixtures of three compounds that shift"}, chromatography},
}

// Examples lists the named examples.
func Examples() []ExampleInfo {
	infos := make([]ExampleInfo, len(examples))
	for k, e := range examples {
		infos[k] = e.ExampleInfo
	}
	return infos
}

// Example simulates a named example, which is the same every time.
func Example(name string) (*Problem, error) {
	var names []string
	for _, e := range examples {
		if !strings.EqualFold(e.Name, name) {
			names = append(names, e.Name)
			continue
		}
		p, err := e.simulate(newRand(1, exampleStream))
		if err != nil {
			return nil, err
		}
		p.Description = e.Description
		return p, nil
	}
	return nil, fmt.Errorf("there is no example %q: the examples are %s", name, strings.Join(names, ", "))
}

// fluorescence mixes three compounds whose bands overlap.
func fluorescence(rng *rand.Rand) (*Problem, error) {
	const samples = 12
	emission := wavelengths("emission", 280, 480, 2)
	excitation := wavelengths("excitation", 240, 340, 2)
	amounts := matrix(samples, 3, func(_, _ int) float64 { return 0.05 + rng.Float64() })
	truth, err := model.NewCP([]float64{900, 700, 500}, amounts,
		bands(emission, []float64{355, 310, 410}, []float64{24, 14, 28}),
		bands(excitation, []float64{280, 266, 305}, []float64{12, 9, 14}))
	if err != nil {
		return nil, err
	}
	truth.Axes = []tensor.Axis{codes("sample", "S", samples), emission, excitation}
	return Create(Options{Truth: truth, Noise: 0.03, Seed: rng.Uint64()})
}

func wavelengths(name string, from, to, step float64) tensor.Axis {
	axis := tensor.Axis{Name: name, Unit: "nm"}
	for w := from; w <= to; w += step {
		axis.Coords = append(axis.Coords, w)
	}
	return axis
}

// bands returns one spectrum for each peak. They are Gaussian in photon energy,
// and so have a tail towards long wavelengths, as real bands do.
func bands(axis tensor.Axis, peaks, widths []float64) *mat.Dense {
	return matrix(len(axis.Coords), len(peaks), func(i, r int) float64 {
		z := (1 - peaks[r]/axis.Coords[i]) * peaks[r] / widths[r]
		return math.Exp(-z * z / 2)
	})
}

// grades has students who each lean to one of six fields, and do best in its
// courses. Grades run up to 10.
func grades(rng *rand.Rand) (*Problem, error) {
	const students, courses, groups, ungraded = 264, 319, 6, 0.159
	leanings := func(size int, own, other float64) *mat.Dense {
		group := rng.Perm(size)
		return matrix(size, groups, func(i, r int) float64 {
			if group[i]%groups == r {
				return own * (0.85 + 0.15*rng.Float64())
			}
			return other * rng.Float64() * rng.Float64()
		})
	}
	truth, err := model.NewNMF(nil, leanings(students, 1, 0.2), leanings(courses, 9, 9))
	if err != nil {
		return nil, err
	}
	truth.Axes = []tensor.Axis{codes("student", "S", students), codes("course", "C", courses)}
	p, err := Create(Options{Truth: truth, Missing: ungraded, Seed: rng.Uint64()})
	if err != nil {
		return nil, err
	}
	values := p.Data.Values()
	for k, v := range values {
		values[k] = 0
		if !math.IsNaN(v) {
			values[k] = min(max(math.Round(10*v), 1), 100) / 10
		}
	}
	return p, nil
}

// ratings has generous users, popular items and three tastes that vary with the
// context. A fifth of the cells are known, to the nearest half star.
func ratings(rng *rand.Rand) (*Problem, error) {
	const users, items, tastes = 120, 80, 3
	contexts := tensor.Axis{Name: "context", Labels: []string{"alone", "family", "friends", "partner"}}
	normal := func(rows, cols int, deviation float64) *mat.Dense {
		return matrix(rows, cols, func(_, _ int) float64 { return deviation * rng.NormFloat64() })
	}
	moods := matrix(len(contexts.Labels), tastes, func(_, _ int) float64 { return 0.2 + 1.3*rng.Float64() })
	truth, err := model.NewCP([]float64{0.5, 0.4, 0.3}, normal(users, tastes, 1), normal(items, tastes, 1), moods)
	if err != nil {
		return nil, err
	}
	truth.Axes = []tensor.Axis{codes("user", "U", users), codes("item", "I", items), contexts}
	truth.Mean = 3.2
	truth.Offsets = [][]float64{normal(1, users, 0.3).RawRowView(0), normal(1, items, 0.4).RawRowView(0), nil}
	p, err := Create(Options{Truth: truth, Missing: 0.8, Observed: true, Seed: rng.Uint64()})
	if err != nil {
		return nil, err
	}
	values := p.Data.Values()
	for e, v := range values {
		values[e] = min(max(math.Round(2*v)/2, 1), 5)
	}
	return p, nil
}

func matrix(rows, cols int, entry func(i, r int) float64) *mat.Dense {
	f := mat.NewDense(rows, cols, nil)
	f.Apply(func(i, r int, _ float64) float64 { return entry(i, r) }, f)
	return f
}

// codes returns an axis labelled like S01, S02, ….
func codes(name, prefix string, size int) tensor.Axis {
	axis := tensor.Axis{Name: name}
	for i := range size {
		axis.Labels = append(axis.Labels, fmt.Sprintf("%s%0*d", prefix, len(fmt.Sprint(size)), i+1))
	}
	return axis
}
