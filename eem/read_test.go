package eem

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestInstrumentFilesGiveTheirValues(t *testing.T) {
	folder := testkit.Data(t, "eem-instruments")
	type axis struct {
		Count       int
		First, Last float64
	}
	var expected map[string]struct {
		Emission, Excitation axis
		First                float64 `json:"first_value"`
		Sum, Max             float64
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile(filepath.Join(folder, "expected.json"))),
		&expected); err != nil ||
		len(expected) == 0 {
		t.Fatal(err)
	}
	of := func(nm []float64) axis { return axis{len(nm), nm[0], nm[len(nm)-1]} }
	for name, want := range expected {
		m, err := ReadFile(filepath.Join(folder, name), ReadOptions{Excitation: steps(230, 450, 5)})
		if err != nil {
			t.Error(err)
			continue
		}
		if m.Format == shimadzu {
			want.Excitation.First, want.Excitation.Last = 230, 450
		}
		if of(m.Emission) != want.Emission || of(m.Excitation) != want.Excitation {
			t.Errorf("%s has %s", name, m.grid())
		}
		got := []float64{m.Values[0], floats.Sum(m.Values), floats.Max(m.Values)}
		if !floats.EqualFunc(
			got,
			[]float64{want.First, want.Sum, want.Max},
			func(a, b float64) bool { return scalar.EqualWithinRel(a, b, 1e-10) },
		) {
			t.Errorf("%s: first, sum and largest are %v, want %+v", name, got, want)
		}
	}
}

// layouts each hold the same matrix.
var layouts = map[string]string{
	"plain":          ",250,260\n300,1.5,2\n310,3,4\n320,5,6\n",
	"semicolons":     "nm;250;260\r\n300;1,5;2\r\n310;3;4\r\n320;5;6\r\n",
	"spaces":         "   250  260\n300  1.5  2\n310  3  4\n320  5  6\n",
	"title and note": "Lake 4, day 2\n\nem/ex,250 nm,260 nm\n300,1.5,2\n\n310,3,4\n320,5,6\nMeasured by hand\n",
	"from R":         `"","X250","X260"` + "\n" + `"300",1.5,2` + "\n" + `"310",3,4` + "\n" + `"320",5,6`,
	"no corner in R": "X250,X260\n300,1.5,2\n310,3,4\n320,5,6\n",
	"from MATLAB":    "0,250,260\n300,1.5,2\n310,3,4\n320,5,6\n",
	"trailing comma": ",250,260,\n300,1.5,2,\n310,3,4,\n320,5,6,\n",
	"empty columns":  ",nm,250,,260\n,300,1.5,,2\n,310,3,,4\n,320,5,,6\n",
	"transposed":     ",300,310,320\n250,1.5,3,5\n260,2,4,6\n",
	"Aqualog":        "Sample - Blank\t250\t260\nnm\t\t\nNormalized by 75.3\t\t\n300\t1.5\t2\n310\t3\t4\n320\t5\t6\n",
	"Hitachi": "Sample:\t'1\nEX  Start WL:\t250.0 nm\n\nData Points\n" +
		"\t250.000\t260.000\n300.0\t1.5\t   2\n310.0\t3\t4\n320.0\t5\t6\n",
	"Shimadzu": "300  \t1.5  \n310\t3\n320\t5\n300\t2\n310\t4\n320\t6\n",
	"Cary": "a_EX_250.00,,a_EX_260.00,,\nWavelength (nm),Intensity (a.u.),Wavelength (nm),Intensity (a.u.),\n" +
		"300,1.5,300,2,\n310,3,310.02,4,\n320,5,320,6,\n\n" +
		"a_EX_250.00,\nStart (nm)     300.00\n[Excitation (nm)] , 260.0000\n",
}

func TestLayoutsGiveTheSameMatrix(t *testing.T) {
	want := []float64{300, 310, 320, 250, 260, 1.5, 2, 3, 4, 5, 6}
	for name, text := range layouts {
		m, err := Read(strings.NewReader(text), ReadOptions{Excitation: []float64{250, 260}})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(slices.Concat(m.Emission, m.Excitation, m.Values), want) {
			t.Errorf("%s: %+v", name, m)
		}
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		",250,260\n300,1,2\n310,x,4\n320,5,6\n":              "line 3, column 2",
		",250,260\n300,1,2\n31o,3,4\n320,5,6\n":              "line 3, column 1",
		",250,260\n3oo,1,2\n310,3,4\n320,5,6\n":              "line 2",
		",250,260\n300,1,2\n310,3,4\n32o,5,6\n":              "line 4",
		",250,260\n300,1,2\n310,3,4\n320,5":                  "line 4 has 2 columns",
		",250,260\n300,1,2\n300,3,4\n":                       "300 nm follows 300 nm",
		",250,2x0,270\n300,1,2,1\n310,3,4,1\n":               "line 1",
		strings.ReplaceAll(layouts["Cary"], "_EX_", " "):     "no names such as",
		"1,2,3\n4,5,6\n":                                     errNoMatrix.Error(),
		"300,1\n310,2\n320,3\n":                              errNoMatrix.Error(),
		"":                                                   errNoMatrix.Error(),
		layouts["Shimadzu"]:                                  "pass `excitation=",
		layouts["Shimadzu"] + "300\t1\n":                     "cut short",
		strings.Replace(layouts["Cary"], "310.02", "315", 1): "line 4: the scan at 260 nm",
	} {
		_, err := Read(strings.NewReader(text), ReadOptions{})
		testkit.WantError(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	testkit.CapMemory(f)
	for _, text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Read(strings.NewReader(text), ReadOptions{Excitation: []float64{250, 260}})
		if err != nil {
			return
		}
		if c, err := Correct([]*Matrix{m}, Corrections{Scatter: Scatter{Interpolate: true}}); err == nil &&
			math.IsNaN(c.Tensor.Norm()) {
			t.Error("the corrected matrix has no norm")
		}
	})
}

func writeFiles(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestBlanksArePairedByFolder(t *testing.T) {
	m := layouts["plain"]
	folder := writeFiles(t, map[string]string{
		"a/s10.csv": m, "a/s2.CSV": m, "a/MilliQ.csv": m, "a/.hidden.csv": "x",
		"b/s2.csv": m, "b/nanotubes.txt": m, "b/nano_1.csv": m, "b/nano_2.csv": m, "notes.txt": "Rain all day.",
	})
	for blank, want := range map[string]string{
		"":                                "a/s2:MilliQ s10:MilliQ nanotubes:nano_1,nano_2 b/s2:nano_1,nano_2",
		NoBlank:                           "a/s2: s10: nanotubes: b/s2:",
		"S2*":                             "MilliQ:a/s2 s10:a/s2 nano_1:b/s2 nano_2:b/s2 nanotubes:b/s2",
		filepath.Join(folder, "b/s2.csv"): "s2:s2 s10:s2 nanotubes:s2",
	} {
		study := testkit.Must(ReadFolder(folder, ReadOptions{Blank: blank}))
		if got := pairs(study); got != want || !slices.Equal(study.Others, []string{"notes.txt"}) {
			t.Errorf("`blank` %q gave %s and left out %v, want %s", blank, got, study.Others, want)
		}
	}
	_, err := ReadFolder(folder, ReadOptions{Blank: "water"})
	testkit.WantError(t, err, "`blank` water")
}

func TestAbsorbanceComesFromAFolderOrATable(t *testing.T) {
	folder := writeFiles(t, map[string]string{
		"each/S1.csv": "400,0.1\n300,0.2\n", "each/s2.txt": "Wavelength nm.\tAbs.\n400\t0.3\n300\t0.4\n",
		"each/log.csv": "run,date,dilution\n1,2022-11-14,1\n2,2022-11-14,2\n",
		"noted.csv":    "s2,s1,Wavelength,note\n0.3,0.1,400,checked\n0.4,0.2,300,again\n",
		"all.csv":      "Lake\nwavelength;s1;s2.csv\n400;0,1;0,3\n300;0,2;0,4\n",
	})
	for _, name := range []string{"each", "all.csv", "noted.csv"} {
		spectra, lacking := match(
			testkit.Must(ReadAbsorbance(filepath.Join(folder, name), ReadOptions{})), []string{"s1", "s2"},
		)
		if lacking != nil ||
			!slices.Equal(slices.Concat(spectra[0].Values, spectra[1].Values), []float64{0.1, 0.2, 0.3, 0.4}) {
			t.Errorf("%s lacks %v, or has wrong values", name, lacking)
		}
	}
}

func TestDilutionIsFoundAmongOtherColumns(t *testing.T) {
	for _, text := range []string{"s1,2.5\ns2,1\n", "Dilution;site;depth;Sample ID\n2,5;a;3;s1\n1;b;4;s2\n"} {
		path := filepath.Join(writeFiles(t, map[string]string{"d.csv": text}), "d.csv")
		if got := testkit.Must(ReadDilution(path, ReadOptions{})); len(got) != 2 || got["s1"] != 2.5 {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

// FuzzSampleFiles reads the tables that go with the matrices.
func FuzzSampleFiles(f *testing.F) {
	testkit.CapMemory(f)
	f.Add("nm,a,b\n250,0.1,0.2\n260,0.05,0.1\n")
	f.Add("sample;dilution\na;2\nb;1,5\n")
	path := filepath.Join(f.TempDir(), "x.csv")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _ = ReadSpectrum(path, ReadOptions{})
		_, _ = ReadAbsorbance(path, ReadOptions{})
		_, _ = ReadQuantities(path, ReadOptions{})
		dilution, _ := ReadDilution(path, ReadOptions{})
		for sample, factor := range dilution {
			if math.IsInf(factor, 0) {
				t.Errorf("%q is diluted without end", sample)
			}
		}
	})
}
