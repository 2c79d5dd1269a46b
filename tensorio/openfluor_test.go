package tensorio_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

const openFluorFile = "#\n# Fluorescence Model\n#\nname\tEx ample\n#\n# Excitation/Emission (Ex, Em)\n#\n" +
	"Ex\t260\t0.5\t1\nEx\t250\t0.25\t0\nEm\t400\t2\t1\nEm\t410\t4\t0.5\n"

func loadOpenFluor(text string) (*tensorio.Input, error) {
	return tensorio.Load("-", tensorio.Options{Stdin: strings.NewReader(text)})
}

func TestOpenFluorSpectraHavePeaksOfOne(t *testing.T) {
	resaved := "\ufeff" + strings.NewReplacer("\n", "\t\t\r\n", ".", ",", "Em\t", "EM\t").Replace(openFluorFile)
	returns := strings.ReplaceAll(openFluorFile, "\n", "\r")
	wide := "\xff\xfe" + strings.Join(strings.Split(openFluorFile, ""), "\x00") + "\x00"
	for _, text := range []string{openFluorFile, resaved, returns, wide} {
		m := testkit.Must(loadOpenFluor(text)).Model
		got := slices.Concat(m.Factors[0].RawMatrix().Data, m.Factors[1].RawMatrix().Data, m.Axes[1].Coords)
		if want := []float64{0.5, 1, 1, 0.5, 0.5, 0, 1, 1, 250, 260}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestDamagedOpenFluorFilesNameTheLine(t *testing.T) {
	testkit.WantError(t, testkit.ErrorOf(loadOpenFluor(openFluorFile+"Em\t420\t1\n")), "line 12 has 1 loadings")
	testkit.WantError(t, testkit.ErrorOf(loadOpenFluor(openFluorFile+"Em\t420\t1\tNaN\n")), `line 12: "nan"`)
}

func FuzzOpenFluor(f *testing.F) {
	testkit.CapMemory(f)
	f.Add(openFluorFile)
	f.Fuzz(func(t *testing.T, text string) {
		if in, err := loadOpenFluor("# Fluorescence Model\n" + text); err == nil {
			testkit.NoError(t, in.Model.Validate())
		}
	})
}
