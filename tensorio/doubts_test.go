package tensorio_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// checkTexts is check for readings whose file is a text, or else the name of a sample.
func checkTexts(t *testing.T, readings ...reading) {
	t.Helper()
	for _, r := range readings {
		if strings.Contains(r.file, "\n") {
			r.check(t, saveTable(t, "t.csv", r.file))
		} else {
			r.check(t, tableFile(r.file))
		}
	}
}

func TestAnEdgeThatMayBeLabelsIsNotFitted(t *testing.T) {
	var none tensorio.Options
	header, side := tensorio.Options{Header: tensorio.Yes}, tensorio.Options{RowLabels: tensorio.Yes}
	checkTexts(t, []reading{
		{"hours_header.csv", none, "", "`header=yes`"},
		{"hours_header.csv", header, "3×4", "g1,0=1.5 g1,2=2.5"},
		{"wavelength-header.csv", none, "", "`header=yes`"},
		{"wavelength-header.csv", header, "30×20", "1,250.5="},
		{"named_numeric_side.csv", none, "", "`row-labels=yes`"},
		{"named_numeric_side.csv", side, "4×2", "0.5,a=1.5 0.5,b=2.5 1,a=2.5"},
		{"gene,0,2,4,8\ng,5,1,7,2\nh,3,9,0,4\n", none, "", "`header=yes`"},
		{"By,Ann,,,\nRuns,12,,,\nn,2015,2016,2017,2018\nx,1,2,9,4\ny,5,3,1,8\n", none, "", `first row ("2015"`},
		{"By,Ann,,,\nn,2015,2016,2017,2018\nx,1,2,9,4\ny,5,3,1,8\n", header, "2×4", "x,2015=1 x,2016=2"},
		{"By,Ann,,,\nn,104,7,55,23\nx,1,2,9,4\ny,5,3,1,8\n", none, "", "line 1 leaves most columns without a name"},
		{",300,,320,330,340\nx,1,2,9,4,2\ny,5,3,1,8,6\n", none, "", "`header=yes`"},
		{"n,2015,2016,2017,\nx,1,2,9,4\ny,5,3,1,8\n", none, "", "`header=yes`"},
		{"gene,3,1,2\ng,0.5,1.5,0.7\nh,0.3,0.9,1.4\n", none, "", "`header=yes`"},
		{"code,a,b\n007,5,9\n003,8,2\n", none, "", "`row-labels=yes`"},
		{"dose,a,b\n10%,5,9\n5%,8,2\n", none, "", "`row-labels=yes`"},
		{",a,b\n0,5,9\n1,8,2\n0,7,3\n", none, "", "`row-labels=yes`"},
		{",0,1\n7,5,9\n3,8,2\n", none, "2×2", "7,0=5"},
		{",a,a,b,b\n,1,2,1,2\nx,5,6,7,8\ny,4,1,9,3\n", none, "", "lines 1 to 2 seem to be a header of 2 rows"},
		{",a,a,b\n,1,2,1\nx,5,6,7\ny,4,1,9\n", none, "", "line 2 may be a second row of the header"},
		{"site,a,a,b\nrun,1,1,2\nrep,1,2,1\nid,,,\nx,5,6,7\n", none, "", "line 2 may be a second row of the header"},
		{"year,2020,2020,2021,2021\nrun,1,2,1,2\nx,5,6,7,8\n", none, "", "a header of 2 rows"},
		{",a,,b,\n,x,y,x,y\np,5,6,7,8\nq,4,1,9,3\nr,2,2,1,7\n", none, "", "a header of 2 rows"},
		{"a,a,a,a,b,b,b,b\n1,1,2,2,1,1,2,2\n5,6,5,6,5,6,5,6\n4,1,9,3,2,7,1,8\n", none, "", "a header of 3 rows"},
		{"0,1\n0.3,0.5\n0.1,0.7\n0.9,0.2\n0.4,0.6\n", none, "", "`header=yes`"},
		{"0,1\n1,0\n1,1\n0,0\n0,1\n", none, "5×2", "1,1=0"},
		{"n,a,year,b\nx,5,2001,9\ny,8,2001,2\n", none, "", "`ignore=year`"},
		{"n,day,year\nx,5,1900\ny,8,2950\n", none, "2×2", "x,day=5"},
		{"#OTU ID,7,3,5\nx,5,0,9\ny,8,2,0\n", none, "2×3", "x,7=5"},
		{"COVID,7,3,5\nflu,5,0,9\ncold,8,2,0\n", none, "3×3", "COVID,1=7"},
		{"taxon,25.17,25.03,25.4\nx,5,0,9\ny,8,2,0\n", none, "", "`header=yes`"},
		{"0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", none, "4×4", "1,1=0"},
		{"1,2,3,4\n2,4,6,8\n3,6,9,12\n", none, "3×4", "1,1=1"},
		{"a,b\n0.3,5\n0.1,7\n0.9,2\n0.4,4\n", none, "4×2", "1,a=0.3"},
	}...)
}

func TestARareRowOfSkewedCountsIsNotTheirMean(t *testing.T) {
	text := "taxon,a,b,c,d\nBacteroides,9000,7000,8000,9500\n"
	for i := range 700 {
		text += fmt.Sprintf("otu%d,%d,0,%d,1\n", i, i%2, i%3)
	}
	checkTexts(t, reading{text + "Rothia,0,1,0,0\n", tensorio.Options{}, "702×4", "Bacteroides,a=9000"})
}

func TestTotalsAreNamedInAnyLanguage(t *testing.T) {
	var none tensorio.Options
	drop, keep := tensorio.Options{Totals: "drop"}, tensorio.Options{Totals: "keep"}
	const inLong = "a,b,v\nx,p,1\nx,q,2\ny,p,4\nSumme,,7\n"
	checkTexts(t, []reading{
		{"margin_total.csv", none, "", `column "Total" holds totals`},
		{"margin_total.csv", drop, "3×3", "x,a=1 x,b=2 x,c=4 y,a=3"},
		{"margin_total.csv", keep, "3×4", "x,a=1"},
		{"margin_summe.csv", none, "", "line 5 holds totals"},
		{"margin_summe.csv", drop, "3×2", "x,a=1"},
		{"n,a,b\n合計,9,13\nx,1,2\ny,3,4\nz,5,7\n", none, "", `row "合計" holds totals`},
		{"n,a,b,c,Σ\nx,1,2,4,7\ny,3,4,9,16\nz,5,7,2,14\nΣ,9,13,15,37\n", drop, "3×3", "x,a=1"},
		{"n,a,b,c,tout\nx,33.3,33.3,33.3,100\ny,12.5,80.1,7.5,100\n", none, "", `column "tout"`},
		{"n,a,b,c\nx,1,2,4\ny,3,4,9\nz,5,9,2\nAll,3,5,5\n", none, "", "line 5 holds totals"},
		{"n,a,b,c\nx,1,5,2\ny,2,10,4\nz,3,15,6\n", none, "3×3", "x,a=1"}, // of rank one
		{inLong, long("a,b", "v"), "", "line 5 holds totals"},
		{inLong, with(long("a,b", "v"), func(o *tensorio.Options) { o.Totals = "drop" }), "2×2", "x,p=1 x,q=2 y,p=4"},
	}...)
}

func TestSeveralMarginsAndRoundedOnes(t *testing.T) {
	var none tensorio.Options
	drop := tensorio.Options{Totals: "drop"}
	checkTexts(t, []reading{
		{"n,a,b\nx,1,2\ny,3,4\nz,5,9\nTotal,9,15\nMean,3,5\n", drop, "3×2", "x,a=1"},
		{"n,a,b,Total,%\nx,1,2,3,12.5\ny,3,4,7,29.2\nz,5,9,14,58.3\n", drop, "3×2", "x,a=1"},
		{"n,a,b,Total,pH\nx,1,2,3,6.5\ny,3,4,7,7.2\nz,5,9,14,6.3\n", drop, "3×3", "x,a=1 x,b=2 x,pH=6.5"},
		{"n,a,b,c,mean,sd\nx,1,2,6,3,2.6\ny,3,4,5,4,1\nz,5,9,1,5,4\n", drop, "3×3", "x,a=1"},
		{"g,p,q,All\na,0.2,0.6,0.3\nb,0.9,0.1,0.8\nAll,0.7,0.4,0.6\n", drop, "2×2", "a,p=0.2"}, // weighted means
		{"n,a,b,c,Summe\nw,33,33,33,100\nx,13,80,8,100\ny,5,5,90,100\nz,1,9,90,100\n", none, "", `column "Summe"`},
		{"n,AML,CLL,ALL\nx,1,5,2\ny,7,3,4\n", none, "2×3", "x,AML=1"},
		{",a,b,c\nx,1,2,3\ny,4,5,9\nz,2,6,8\n", none, "3×3", "x,a=1"},
		{"n,p,q\ns1,1,2\ns2,4,0\ns3,2,3\ns4,7,5\n", none, "4×2", "s1,p=1"},
	}...)
}

func TestSubtotalsOfALongTableAreNotFitted(t *testing.T) {
	const level = "a,b,v\nx,Total,3\nx,p,1\nx,q,2\ny,Total,7\ny,p,3\ny,q,4\n"
	const pivot = "a,b,v\nx,p,1\nx,q,2\nx Total,,3\ny,p,3\ny,q,4\ny Total,,7\nGrand Total,,10\n"
	drop := with(long("a,b", "v"), func(o *tensorio.Options) { o.Totals = "drop" })
	checkTexts(t, []reading{
		{level, long("a,b", "v"), "", `the label "Total" of column "b" holds totals`},
		{level, drop, "2×2", "x,p=1 x,q=2 y,p=3 y,q=4"},
		{pivot, drop, "2×2", "x,p=1 x,q=2 y,p=3 y,q=4"},
		{"a,b,v\nx,Total Recall,4\nx,Up,5\ny,Jaws,2\n", long("a,b", "v"), "2×3", "x,Total Recall=4"},
		{"a,b,v\nx,p,1\n,q,2\ny,p,3\n,q,5\n", long("a,b", "v"), "", "fill the labels down"},
	}...)
}

func TestIDsAreNotFittedWhereverTheyStand(t *testing.T) {
	var none tensorio.Options
	const last = "n,a,b,sample_id\nw,0.5,0.1,11\nx,0.2,0.7,14\ny,0.9,0.3,12\nz,0.4,0.8,19\n"
	checkTexts(t, []reading{
		{last, none, "", "`ignore=sample_id`"},
		{last, across("n", "k"), "", "`ignore=sample_id`"},
		{last, tensorio.Options{Ignore: []string{"sample_id"}}, "4×2", "w,a=0.5"},
		{",Unnamed: 0,a,b\n0,0,5,9\n1,1,8,2\n2,2,7,3\n3,3,1,6\n", none, "", "`ignore=Unnamed:_0`"},
		{"n,IA,ID,IL\nw,5,1,11\nx,2,7,14\ny,9,3,12\nz,4,8,9\n", none, "4×3", "w,IA=5"},
		{"0,1,2\n5,9,4\n8,2,6\n", none, "", `the first row ("0", "1", "2")`},
		{"n,a,b\n,mg/L,mg/L\nx,1,2\ny,5,3\n", none, "", "lines 1 to 2 seem to be a header of 2 rows"},
		{",300,310,320,330\n,mV,mV,mV,mV\nx,1,2,9,4\ny,5,3,1,8\n", none, "", "a header of 2 rows"},
		{"n,a,b\n,Cu,Zn\n,mg,mg\nx,1,2\ny,5,3\n", none, "", "lines 1 to 3 seem to be a header of 3 rows"},
	}...)
}

func TestAStrayQuoteSwallowsNoRows(t *testing.T) {
	var none tensorio.Options
	checkTexts(t, []reading{
		{"words.tsv", none, "6×2",
			`a,d1=1 a,d2=2 ",d1=3 ",d2=4 b,d1=5 b,d2=6 c,d1=1 c,d2=1 12",d1=7 12",d2=8 d,d1=2 d,d2=2`},
		{"w\td\n\"a\t1\nb\t2\n", none, "2×1", `"a,d=1`},
		{"w,d,e\n\"a,1,2\nb,3,5\n12\",4,9\nc,1,1\n", none, "", "line 2: a quote opens a cell that would swallow"},
		{"a\tb\tv\nx\t\"two\nlines\"\t1\n", long("a,b", "v"), "1×1", "x,two\nlines=1"},
		{"a,b\nx,\"Dear Sir\nyes, indeed\"\n", long("a,b", ""), "1×1", "x,Dear Sir\nyes, indeed=1"},
	}...)
	graph := testkit.Must(tensorio.LoadTriples(tableFile("quotes.tsv"), tensorio.Options{}))
	if n := len(graph.Tensor.Values()); n != 12 {
		t.Errorf("got %d triples", n)
	}
}

func TestSeparators(t *testing.T) {
	named := func(separator string) tensorio.Options {
		return with(long("a,b", "v"), func(o *tensorio.Options) { o.Separator = separator })
	}
	checkTexts(t, []reading{
		{"ratings.dat", long("1,2", "3"), "40×25", "1,1=4 1,2=4 1,3=3"},
		{"pipe.csv", long("a,b", "v"), "2×2", "x,p=1 x,q=2 y,p=3 y,q=4"},
		{"a::b::v\nx: y::\"p::q\"::1\n", named(""), "1×1", "x: y,p::q=1"},
		{"a¦b¦v\nx¦é¦1\n", named("¦"), "1×1", "x,é=1"},
		{"a¦b¦v\nx¦é¦1\n", named(""), "", "`separator`"},
		{"a\tb\tv\nx,y\tp\t1\n", named("tab"), "1×1", "x,y,p=1"},
		{"a,b,v\nx,p,1\n", named(`"`), "", "`separator` cannot be"},
		{"TP53|7157 1 5\nEGFR|1956 7 2\n", tensorio.Options{}, "2×2", "TP53|7157,1=1"},
		{"3\n0 1 1\n1 2 2\n", long("1,2", "3"), "", "not the number of rows below it (2)"},
	}...)
	graph := testkit.Must(tensorio.LoadTriples(tableFile("train2id.txt"), long("1,3,2", "")))
	if n := len(graph.Tensor.Values()) + graph.Repeats; n != 24 {
		t.Errorf("got %d triples", n)
	}
}

func TestNumbersAndLabelsAsTheyWereMeant(t *testing.T) {
	var none tensorio.Options
	checkTexts(t, []reading{
		{"joined.csv", long("user,item", "rating"), "40×25", "1,1=4 1,2=4 1,3=3"},
		{"hours.csv", long("a,hour:hour", "v"), "", "8 to 17 all fall in one slice"},
		{"a,d\nx,0\nx,6\n", long("a,d:weekday", ""), "", "one slice"},
		{"label_na.csv", long("country,b", "v"), "4×2", "(blank),p=30 DE,p=3 DE,q=4 NA,p=1 NA,q=2 None,q=50"},
		{"a,b\nNA,p\n?,p\n", with(long("a,b", ""), func(o *tensorio.Options) { o.MissingText = []string{"?"} }),
			"2×1", "(blank),p=1 NA,p=1"},
		{"thousands.csv", none, "", "`decimal=comma`"},
		{"thousands.csv", tensorio.Options{Decimal: "comma"}, "3×2", "x,a=1200 x,b=950"},
		{"n\ta\tb\nx\t1.200\t9.500\n", none, "1×2", "x,a=1.2 x,b=9.5"},
		{"percent.csv", none, "3×2", "x,a=0.1 x,b=0.2 y,a=0.3 y,b=0.45 z,a=0.05 z,b=0.07"},
		{"n;a;b\nx;12,3 %;-5%\n", none, "1×2", "x,a=0.123 x,b=-0.05"},
	}...)
}

func TestOtherFilesMatchLabelsAsTheDataDoes(t *testing.T) {
	x := mustRead(t, saveTable(t, "x.csv", "a,b\n7,Main\n8,NA\n8,\n"), long("a,b", ""))
	test := saveTable(t, "test.csv", "a,b\n7.0,main\n008,\n")
	cells := testkit.Must(tensorio.ReadCells(test, tensorio.Options{Like: onesLike(x.Shape(), x.Axes())}))
	want := [][]int32{{0, tensor.Unseen}, {tensor.Unseen, 0}}
	if !slices.EqualFunc(cells.Index, want, slices.Equal) || len(cells.Warnings) != 2 {
		t.Errorf("got %v with the warnings %q", cells.Index, cells.Warnings)
	}
	names := saveTable(t, "names.csv", "a,title\n7.0,2.0\n08,eight\n")
	axis, warnings, err := tensorio.LoadAxis(names+":title", x.Axes()[0], 2, tensorio.Options{})
	if err != nil || !slices.Equal(axis.Titles, []string{"2.0", ""}) || len(warnings) != 1 {
		t.Errorf("got %q with the warnings %q, %v", axis.Titles, warnings, err)
	}
}

func TestNamesThatAreNumberedOutOfOrderBringAWarning(t *testing.T) {
	for text, want := range map[string]int{"index,name\n1,a\n2,b\n3,c\n": 0, "index,name\n3,c\n1,a\n2,b\n": 1} {
		names := saveTable(t, "names.csv", text)
		_, warnings, err := tensorio.LoadAxis(names+":name", tensor.Axis{}, 3, tensorio.Options{})
		if err != nil || len(warnings) != want {
			t.Errorf("%q gives the warnings %q, %v", text, warnings, err)
		}
	}
}

func across(modes, name string, ignore ...string) tensorio.Options {
	return tensorio.Options{Modes: strings.Split(modes, ","), Across: name, Ignore: ignore}
}

func TestWideTables(t *testing.T) {
	const wide = "who,note,z,a,day\nx,hi,1,2,5\ny,ho,3,,5\n"
	checkTexts(t, []reading{
		{"wide.csv", long("subject,day", ""), "", "`across=NAME` to make those columns a mode, or `value`"},
		{"wide.csv", across("subject,day", "otu"), "4×5×3", "s0,0,otu1=29 s0,0,otu2=22 s0,0,otu3=19 s0,1,otu1=17"},
		{"user,item,stars\nx,p,5\ny,q,3\nz,r,1\n", long("user,item", ""), "3×3", "x,p=1"},
		{wide, across("who,day", "k", "note"), "2×1×2", "x,5,z=1 x,5,a=2 y,5,z=3 y,5,a=NaN"},
		{wide, across("who,day", "k"), "", "`ignore=note`"},
		{wide, across("who,day", "Day"), "", "a new name"},
		{"margin_total.csv", across("name", "k"), "", `column "Total" holds totals`},
		{"margin_summe.csv", across("name", "k"), "", "line 5 holds totals"},
	}...)
	x := mustRead(t, tableFile("wide.csv"), across("subject,day", "otu"))
	o := tensorio.Options{Across: "otu", Like: onesLike(x.Shape(), x.Axes())}
	cells := testkit.Must(tensorio.ReadCells(saveTable(t, "t.csv", "otu3,day,subject,otu1\n5,2,s1,6\n"), o))
	if !slices.Equal(cells.Index[2], []int32{2, 0}) || !slices.Equal(cells.Values, []float64{5, 6}) {
		t.Errorf("got %v", cells.Cells)
	}
}

func TestBinsOfPlainNumbers(t *testing.T) {
	const spikes = "cell,t\nx,-0.5\nx,0\nx,19.9\nx,60\n"
	checkTexts(t, []reading{
		{spikes, long("cell,t:20", ""), "1×5", "x,-20=1 x,0=2 x,60=1"},
		{"a,t\nx,0.3\nx,0.7\nx,0.6999\nx,\n", long("a,t:0.1", ""), "1×6", "x,0.3=1 x,0.6=1 x,0.7=1 x,NA=1"},
		{spikes, long("cell,t:0", ""), "", "is no bin"},
		{"a,t\nx,0\nx,1e300\n", long("a,t:1", ""), "", "longer bins"},
	}...)
	x := mustRead(t, saveTable(t, "t.csv", spikes), long("cell,t:20", ""))
	o := tensorio.Options{Like: onesLike(x.Shape(), x.Axes())}
	cells := testkit.Must(tensorio.ReadCells(saveTable(t, "t.csv", "cell,t\nx,45\nx,80\n"), o))
	if !slices.Equal(cells.Index[1], []int32{3, tensor.Unseen}) || x.Axes()[1].Coords[4] != 60 {
		t.Errorf("got %v for the axis %v", cells.Index, x.Axes()[1])
	}
}

func TestCategoriesAreSideFeatures(t *testing.T) {
	x := mustRead(t, saveTable(t, "x.csv", "user,b\n1,p\n2,p\n3,p\n"), long("user,b", ""))
	for _, c := range [][2]string{
		{"name,sex,user,age\nAnn,F,3,30\nBob,m,1,40\nCy,M,2,\n", "3,sex=f=1 3,sex=m=0 3,age=30 1,sex=f=0 1,sex=m=1"},
		{"user,likes\n1,a|b\n2,b\n3,\n", "1,likes=a=1 1,likes=b=1 2,likes=a=0 2,likes=b=1 3,likes=a=0"},
		{"1|24|M|85711\n2|53|F|05201\n3|23|M|T8H1N\n", "1,column 2=24 1,column 3=f=0 1,column 3=m=1 2,"},
		{"sex\nf\nm\nf\n", "1,sex=f=1 1,sex=m=0 2,sex=f=0"},
	} {
		text, want := c[0], c[1]
		in, err := tensorio.ReadSide(saveTable(t, "side.csv", text), x, 0)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := spellCells(in.Tensor); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAWrittenTableKeepsEmptySlices(t *testing.T) {
	cells := tensor.Cells{Index: [][]int32{{0, 2}, {1, 1}}, Values: []float64{5, 7}}
	for absent, x := range map[tensorio.Absent]tensor.Tensor{
		tensorio.AbsentZero:    testkit.Must(tensor.NewSparse([]int{4, 5}, cells)),
		tensorio.AbsentMissing: testkit.Must(tensor.NewObserved([]int{4, 5}, cells)),
	} {
		for _, name := range []string{"x.csv", "x.xlsx", "x.parquet"} {
			path := filepath.Join(t.TempDir(), name)
			testkit.NoError(t, tensorio.Write(path, x, tensorio.WriteOptions{}))
			back := mustRead(t, path, with(long("1,2", "value"), func(o *tensorio.Options) { o.Absent = absent }))
			if !slices.Equal(back.Shape(), x.Shape()) || spellCells(back) != "1,2=5 3,2=7" {
				t.Errorf("%s, %s: got %s in %v", name, absent, spellCells(back), back.Shape())
			}
		}
	}
	vast := testkit.Must(tensor.NewSparse([]int{4, math.MaxInt32}, cells))
	err := tensorio.Write(filepath.Join(t.TempDir(), "x.csv"), vast, tensorio.WriteOptions{})
	if err == nil || !strings.Contains(err.Error(), "empty slice") {
		t.Errorf("got %v", err)
	}
}
