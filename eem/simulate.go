package eem

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/polyad-go/polyad/tensorio"
)

// fluorophores are those of the simulated study. The last is brightness in
// Raman units for each unit of concentration.
var fluorophores = []struct {
	name       string
	peak       Peak
	width      Peak
	brightness float64
}{
	{"tryptophan", Peak{280, 348}, Peak{13, 24}, 0.5},
	{"humic", Peak{330, 448}, Peak{34, 42}, 0.3},
	{"salicylate", Peak{300, 404}, Peak{16, 26}, 0.4},
}

// WriteExample simulates a raw study and writes it into a new folder: "samples",
// with two days of eight noisy mixtures of three fluorophores and a blank;
// "absorbance"; and "standards.csv", with the concentrations in half of them.
func WriteExample(folder string) error {
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(1, 1))
	standards := []tensorio.Column{{Name: "sample"}}
	for _, f := range fluorophores {
		standards = append(standards, tensorio.Column{Name: f.name})
	}
	files := map[string][]tensorio.Column{"standards.csv": standards}
	for day, lamp := range []float64{1000, 800} {
		dayFolder := fmt.Sprint("samples/day", day+1)
		files[dayFolder+"/blank.csv"] = simulate(rng, lamp, make([]float64, len(fluorophores))).columns()
		for k := range 8 {
			name, amounts := fmt.Sprint("s", 8*day+k+1), make([]float64, len(fluorophores))
			for r := range amounts {
				amounts[r] = math.Round(10+190*rng.Float64()) / 100
			}
			files[dayFolder+"/"+name+".csv"] = simulate(rng, lamp, amounts).columns()
			files["absorbance/"+name+".csv"] = absorbanceColumns(amounts)
			if k%2 == 0 {
				standards[0].Text = append(standards[0].Text, name)
				for r, amount := range amounts {
					standards[r+1].Numbers = append(standards[r+1].Numbers, amount)
				}
			}
		}
	}
	for name, columns := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := tensorio.WriteTable(path, columns...); err != nil {
			return err
		}
	}
	return nil
}

// simulate measures a mixture with a lamp under which the Raman area is that large.
func simulate(rng *rand.Rand, lamp float64, amounts []float64) *Matrix {
	const noise, lineWidth = 0.0015, 3
	m := &Matrix{Emission: steps(290, 560, 3), Excitation: steps(240, 420, 5)}
	m.Values = make([]float64, len(m.Emission)*len(m.Excitation))
	haze := 2 + rng.Float64()
	m.update(func(i, j int, _ float64) float64 {
		em, ex := m.Emission[i], m.Excitation[j]
		light := haze*(band(em, ex, lineWidth/2)+band(em, 2*ex, lineWidth/2)/4) + band(
			em, ramanLine(ex), lineWidth,
		)/(lineWidth*math.Sqrt(2*math.Pi))
		for r, f := range fluorophores {
			emission := band(em, f.peak.Emission, f.width.Emission)
			excitation := band(ex, f.peak.Excitation, f.width.Excitation)
			light += amounts[r] * f.brightness * emission * excitation
		}
		light *= math.Pow(10, -(absorbanceOf(amounts, ex)+absorbanceOf(amounts, em))/2)
		return math.Round(100*lamp*(light+noise*rng.NormFloat64())) / 100
	})
	return m
}

// band is Gaussian in photon energy, with a peak of 1.
func band(nm, peak, width float64) float64 {
	z := (1 - peak/nm) * peak / width
	return math.Exp(-z * z / 2)
}

func absorbanceOf(amounts []float64, nm float64) (a float64) {
	for r, f := range fluorophores {
		a += 0.08 * amounts[r] * band(nm, f.peak.Excitation, f.width.Excitation)
	}
	return a
}

func absorbanceColumns(amounts []float64) []tensorio.Column {
	columns := []tensorio.Column{{Name: "wavelength", Numbers: steps(230, 600, 2)}, {Name: "absorbance"}}
	for _, nm := range columns[0].Numbers {
		columns[1].Numbers = append(columns[1].Numbers, math.Round(1e5*absorbanceOf(amounts, nm))/1e5)
	}
	return columns
}

func (m *Matrix) columns() []tensorio.Column {
	columns := []tensorio.Column{{Name: "nm", Numbers: m.Emission}}
	for j, nm := range m.Excitation {
		columns = append(columns, tensorio.Column{Name: fmt.Sprint(nm), Numbers: m.column(j)})
	}
	return columns
}

func steps(from, to, step float64) (nm []float64) {
	for w := from; w <= to; w += step {
		nm = append(nm, w)
	}
	return nm
}
