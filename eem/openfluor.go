package eem

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

var openFluorKeys = strings.Fields(`name creator email doi reference unit toolbox date fluorometer nSample
	constraints validation methods preprocess sources ecozones description`)

// WriteOpenFluor writes the spectra as the OpenFluor database takes them (Murphy
// et al. 2014). Details fills lines of the header, such as "name" and "unit".
func (c *Components) WriteOpenFluor(w io.Writer, details map[string]string) error {
	header := map[string]string{"toolbox": "polyad", "nSample": strconv.Itoa(len(c.samples()))}
	for key, value := range details {
		if !slices.Contains(openFluorKeys, key) {
			return fmt.Errorf("an OpenFluor file has no line %q: it has %s", key, strings.Join(openFluorKeys, ", "))
		}
		header[key] = strings.Join(strings.Fields(value), " ")
	}
	text := []byte("#\n# Fluorescence Model\n#\n")
	for _, key := range openFluorKeys {
		text = fmt.Appendf(text, "%s\t%s\n", key, header[key])
	}
	text = append(text, "#\n# Excitation/Emission (Ex, Em), wavelength (nm), component[n] (intensity)\n#\n"...)
	text = appendSpectra(text, "Ex", c.Axes[ExcitationMode].Coords, c.Excitation)
	text = appendSpectra(text, "Em", c.Axes[EmissionMode].Coords, c.Emission)
	_, err := w.Write(text)
	return err
}

func appendSpectra(text []byte, tag string, nm []float64, spectra *mat.Dense) []byte {
	for i, w := range nm {
		text = fmt.Appendf(text, "%s\t%.6g", tag, w)
		for _, v := range spectra.RawRowView(i) {
			text = fmt.Appendf(text, "\t%.8f", v)
		}
		text = append(text, '\n')
	}
	return text
}
