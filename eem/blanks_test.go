package eem

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// pairs spells each sample with its blanks.
func pairs(study *Study) string {
	var list []string
	for _, s := range study.Samples {
		list = append(list, s.Name+":"+strings.Join(names(s.Blanks), ","))
	}
	return strings.Join(list, " ")
}

// folderOf writes the same matrix under each name, which bars set apart.
func folderOf(t *testing.T, names string) string {
	t.Helper()
	files := map[string]string{}
	for name := range strings.SplitSeq(names, "|") {
		files[name+".dat"] = layouts["plain"]
	}
	return writeFiles(t, files)
}

func TestASamplesOwnBlankIsPairedByName(t *testing.T) {
	for files, want := range map[string]string{
		"S1SEM|S1BEM|S1PEM|S2PEM|S3SEM|BLK1SEM|BLK1BEM": "S1:S1BEM S2:BLK1SEM S3:BLK1SEM",
		"S1SEM|S1BEM|S2SEM|S9BEM":                       "S1:S1BEM S2:",
		"S1SEM|S2SEM|S9BEM":                             "S1:S9BEM S2:S9BEM",
		"a|a_blank|b_sample|Blank b|c|mq":               "a:a_blank b_sample:Blank b c:mq",
		"s/a|s/b|blanks/a_blk|blanks/b_blk":             "a:a_blk b:b_blk",
		"1/a|1/a_blank|2/a|2/mq":                        "1/a:a_blank 2/a:mq",
		"s/1/aSEM|s/2/aSEM|b/1/aBEM|b/2/aBEM":           "s/1/a:b/1/aBEM s/2/a:b/2/aBEM",
		"sample1|sample2|blank1|blank2":                 "sample1:blank1 sample2:blank2",
		"sample1|sample3|blank1|blank2":                 "sample1:blank1,blank2 sample3:blank1,blank2",
		"a (01) - Sample - Blank Waterfall Plot|LABS":   "a (01): LABS:",
	} {
		if got := pairs(testkit.Must(ReadFolder(folderOf(t, files), ReadOptions{}))); got != want {
			t.Errorf("%s gave %s, want %s", files, got, want)
		}
	}
	for files, want := range map[string]string{
		"s/a|x/a_blank|y/a_blank":                          "could have any of the blanks",
		"a - Processed Graph_ IFE|a - Processed Graph_ RM": "exports of one sample",
	} {
		_, err := ReadFolder(folderOf(t, files), ReadOptions{})
		testkit.WantError(t, err, want)
	}
}

func TestAFolderOfBlanks(t *testing.T) {
	study := folderOf(t, "a|b|water/a|water/B_blank|other/c")
	o := ReadOptions{Blank: filepath.Join(study, "water")}
	found := testkit.Must(ReadFolder(study, o))
	if got := pairs(found); got != "a:a b:B_blank c:" {
		t.Errorf("got %s", got)
	}
	_, err := Correct(found.Samples, Corrections{})
	testkit.WantError(t, err, `no blank in the folder of "c"`)
	_, err = ReadFolder(filepath.Join(study, "other"), o)
	testkit.WantError(t, err, "bears the name of a sample")
}

func TestWordsForABlank(t *testing.T) {
	for _, name := range strings.Fields("dblank_mq11my nanopure blk2 LabBlk BlankLake blanks blankA MilliQwater MQ_1") {
		if !hasBlankWord(name) {
			t.Errorf("%s is no blank", name)
		}
	}
	for _, name := range strings.Fields("blanket_bog BLANKET Blankenese NanoTubes blkwater Umqua") {
		if hasBlankWord(name) {
			t.Errorf("%s is a blank", name)
		}
	}
}

// peaks returns each sample's largest value after the corrections, with its scatter.
func peaks(t *testing.T, folder string, o ReadOptions, c Corrections) (list []float64) {
	t.Helper()
	study := testkit.Must(ReadFolder(filepath.Join("testdata", folder), o))
	x := testkit.Must(Correct(study.Samples, c)).Tensor
	for values := range slices.Chunk(x.Values(), len(x.Values())/len(study.Samples)) {
		list = append(list, slices.Max(filter(values, func(v float64) bool { return !math.IsNaN(v) })))
	}
	return list
}

func TestStudiesAsInstrumentsExportThem(t *testing.T) {
	absorbance := func(folder string) Corrections {
		return Corrections{Absorbance: testkit.Must(ReadAbsorbance(filepath.Join("testdata", folder), ReadOptions{}))}
	}
	water := ReadOptions{Blank: filepath.Join("testdata", "bog", "milliq.dat")}
	for name, c := range map[string]struct{ got, want []float64 }{
		"own blanks":   {peaks(t, "paired", ReadOptions{}, Corrections{}), []float64{0.17857, 0.17857}},
		"inner filter": {peaks(t, "processed", ReadOptions{}, absorbance("processed")), []float64{125.893, 125.893}},
		"one blank":    {peaks(t, "processed", water, Corrections{KeepUnits: true}), []float64{100, 100}},
		"blanket bog":  {peaks(t, "bog", ReadOptions{}, Corrections{KeepUnits: true}), []float64{100, 100}},
	} {
		if !floats.EqualApprox(c.got, c.want, 1e-5) {
			t.Errorf("%s: the peaks are %v, want %v", name, c.got, c.want)
		}
	}
	if got := peaks(t, "aqualog", ReadOptions{}, absorbance("aqualog_abs")); len(got) != 3 {
		t.Errorf("there are %d samples", len(got))
	}
	if spectra, lacking := match(absorbance("aqualog_abs11").Absorbance, []string{"S1"}); lacking != nil ||
		spectra[0].Values[0] != 0.01 {
		t.Error("the column Abs was not read")
	}
}

func TestWhatTheInstrumentDidIsNotRepeated(t *testing.T) {
	folder := writeFiles(t, map[string]string{
		"a (01) - Processed Graph_ IFE_NRM.dat": layouts["Aqualog"], "blank.dat": layouts["plain"],
	})
	study := testkit.Must(ReadFolder(folder, ReadOptions{}))
	dark := &Spectrum{[]float64{200, 400}, []float64{0.5, 0.5}}
	c := testkit.Must(Correct(study.Samples, Corrections{
		Absorbance: map[string]*Spectrum{"a": dark}, Dilution: map[string]float64{"a": 2},
	}))
	if got := c.Tensor.At(0, 2, 0); got != 2*5 {
		t.Errorf("5 became %v by %q", got, c.Steps)
	}
}

func TestAWordCanMeanMissing(t *testing.T) {
	path := filepath.Join("testdata", "over", "s1.csv")
	if _, err := ReadFile(path, ReadOptions{}); err == nil || !strings.Contains(err.Error(), "`missing`") {
		t.Errorf("got %v", err)
	}
	m := testkit.Must(ReadFile(path, ReadOptions{MissingText: []string{"Over"}}))
	if missing := filter(m.Values, math.IsNaN); len(missing) != 1 || !math.IsNaN(m.Values[2]) {
		t.Errorf("%d values are missing", len(missing))
	}
}

func TestASiteCalledPEMKeepsItsBlank(t *testing.T) {
	folder := writeFiles(t, map[string]string{"site_PEM.csv": layouts["plain"], "blank.csv": layouts["plain"]})
	study := testkit.Must(ReadFolder(folder, ReadOptions{}))
	if got := pairs(study); got != "site_PEM:blank" || study.Samples[0].BlankSubtracted {
		t.Errorf("got %s, or it is taken as processed", got)
	}
}
