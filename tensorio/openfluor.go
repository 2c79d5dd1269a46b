package tensorio

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// OpenFluor is the Format of an [Input] that holds spectra as the OpenFluor database keeps them
// (Murphy et al. 2014). Its model has the modes emission and excitation, and each spectrum has
// a peak of 1.
const OpenFluor = "openfluor"

var openFluorFormat = &format{
	name: OpenFluor, noun: "an OpenFluor file", extensions: []string{".txt", ".csv", ".tsv"},
	signature: func(head []byte) bool { return openFluorTitle.Match(textOf(head)) },
	read: func(s *source, _ Options) (*contents, error) {
		m, err := readOpenFluor(s.stream)
		return &contents{model: m}, err
	},
}

// openFluorTitle allows for the tabs with which a spreadsheet pads its lines.
var openFluorTitle = regexp.MustCompile(`(?i)\A[#\s]*#\s*fluorescence model`)

func readOpenFluor(r io.Reader) (*model.Model, error) {
	rows := map[string][][]float64{} // by tag, each a wavelength and its loadings
	width := 0
	lines := bufio.NewScanner(textio.DecodeLines(r))
	lines.Buffer(nil, 1<<20)
	for line := 1; lines.Scan(); line++ {
		words := strings.Fields(strings.ToLower(lines.Text()))
		if len(words) == 0 || words[0] != "ex" && words[0] != "em" {
			continue
		}
		row, err := parseLoadings(words[1:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		width = cmp.Or(width, len(row))
		if len(row) != width {
			return nil, fmt.Errorf("line %d has %d loadings, but those above have %d", line, len(row)-1, width-1)
		}
		rows[words[0]] = append(rows[words[0]], row)
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if rows["em"] == nil || rows["ex"] == nil {
		return nil, errors.New("an OpenFluor file needs lines that begin with Ex, and lines that begin with Em")
	}
	emission, emissionAxis := spectraOf(rows["em"], "emission")
	excitation, excitationAxis := spectraOf(rows["ex"], "excitation")
	m, err := model.NewCP(nil, emission, excitation)
	if err != nil {
		return nil, err
	}
	m.Axes = []tensor.Axis{emissionAxis, excitationAxis}
	return m, nil
}

// parseLoadings reads a wavelength and its loadings. A comma can only be a decimal one.
func parseLoadings(words []string) ([]float64, error) {
	if len(words) < 2 {
		return nil, errors.New("it needs a wavelength and a loading for each component")
	}
	row := make([]float64, len(words))
	for k, word := range words {
		v, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64)
		if err != nil || !numbers.Finite(v) {
			return nil, fmt.Errorf("%q is not a finite number", word)
		}
		row[k] = v
	}
	return row, nil
}

func spectraOf(rows [][]float64, name string) (*mat.Dense, tensor.Axis) {
	slices.SortStableFunc(rows, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	axis := tensor.Axis{Name: name, Unit: "nm"}
	spectra := mat.NewDense(len(rows), len(rows[0])-1, nil)
	peaks := make([]float64, len(rows[0])-1)
	for i, row := range rows {
		axis.Coords = append(axis.Coords, row[0])
		spectra.SetRow(i, row[1:])
		for r, v := range row[1:] {
			peaks[r] = max(peaks[r], math.Abs(v))
		}
	}
	spectra.Apply(func(_, r int, v float64) float64 { return v / cmp.Or(peaks[r], 1) }, spectra)
	return spectra, axis
}
