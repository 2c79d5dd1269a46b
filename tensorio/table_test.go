package tensorio_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func saveTable(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustRead(t *testing.T, path string, o tensorio.Options) tensor.Tensor {
	t.Helper()
	x, err := tensorio.Read(path, o)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// spellCells lists a tensor's cells by their labels, as in "a,x=1 b,y=2".
func spellCells(x tensor.Tensor) string {
	var cells []string
	for index, value := range x.All() {
		var labels []string
		for mode, i := range index {
			labels = append(labels, x.Axes()[mode].Label(i))
		}
		cells = append(cells, fmt.Sprintf("%s=%g", strings.Join(labels, ","), value))
	}
	return strings.Join(cells, " ")
}

func long(modes, value string) tensorio.Options {
	o := tensorio.Options{Modes: strings.Split(modes, ","), Value: value}
	if value != "" {
		o.Absent = tensorio.AbsentMissing
	}
	return o
}

func with(o tensorio.Options, change func(*tensorio.Options)) tensorio.Options {
	change(&o)
	return o
}

func asUTF16(text string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestOrdinaryVariationsGiveTheSameTensor(t *testing.T) {
	const clean = "shop,day,sales\n007,2020-04-03,1.5\n10,2020-04-13,2000\n9,2020-04-03,-3\n"
	const want = "007,Fri=1.5 9,Fri=-3 10,Mon=2000"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":              clean,
		"semicolons":         swap(",", ";", ".", ","),
		"tabs":               swap(",", "\t"),
		"spaces":             swap(",", "   "),
		"padded":             swap(",", " , "),
		"CRLF":               swap("\n", "\r\n"),
		"CR":                 swap("\n", "\r"),
		"UTF-8 mark":         "\ufeff" + clean,
		"UTF-16":             asUTF16(clean),
		"blank rows":         swap("\n", "\n\n,,\n"),
		"title":              "Sales, by shop\n\n" + clean,
		"padded title":       "Sales,,\nExported:,2020-05-01,\n" + clean,
		"header case":        swap("shop,day,sales", "Shop,DAY, Sales"),
		"trailing separator": swap("\n", ",\n"),
		"joined files":       swap("\n9,", "\nshop,day,sales\n9,"),
		"quotes":             swap("007", `"007"`, "2000", `"2,000.0"`),
		"day first":          swap("2020-04-03", "03.04.2020", "2020-04-13", "13.04.2020"),
		"month first":        swap("2020-04-03", "4/3/2020 11:59 PM", "2020-04-13", "4/13/2020 1:00 AM"),
		"month names":        swap("2020-04-03", "3-Apr-2020", "2020-04-13", `"April 13, 2020"`),
		"offsets":            swap("-03,", "-03T23:30:00.5-05:00,", "-13,", "-13T00:10Z,"),
		"seconds":            swap("2020-04-03", "1585872000", "2020-04-13", "1586736000"),
	} {
		x, err := tensorio.Read(saveTable(t, "t.csv", text), long("shop,day:weekday", "sales"))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := spellCells(x); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestTablesAreUnderstood(t *testing.T) {
	var none tensorio.Options
	for _, c := range []struct {
		name, text string
		o          tensorio.Options
		want       string
	}{
		{"events", "a,b\nx,p\nx,p\ny,\ny,NA\n", long("a,b", ""), "x,p=2 y,(blank)=1 y,NA=1"},
		{"events stay counts", "a,b\nx,p\nx,p\n",
			with(long("a,b", ""), func(o *tensorio.Options) { o.Absent = "missing" }),
			"x,p=2"},
		{"by number", "x p 1\ny q 2\n", long("2,1", "3"), "p,x=1 q,y=2"},
		{"by number below a header", "a,b,v\nx,p,1\nx,p,2\n", long("1,2", "3"), "x,p=1.5"},
		{"full grid", "a,b,v\nx,p,1\nx,q,\n", tensorio.Options{Modes: []string{"a", "b"}, Value: "v"},
			"x,p=1 x,q=NaN"},
		{"date order", "a,t\nx,03/04/2020\n",
			with(long("a,t:month", ""), func(o *tensorio.Options) { o.DateOrder = "mdy" }),
			"x,Mar=1"},
		{"summer time", "a,t\nx,1577880000\nx,1593604800\n",
			with(long("a,t:hour", ""), func(o *tensorio.Options) { o.Zone = "Europe/Paris" }),
			"x,13=1 x,14=1"},
		{"weeks", "a,t\nx,1969-12-28\nx,1969-12-29\nx,\n", long("a,t:1w", ""), "x,1969-12-22=1 x,1969-12-29=1 x,NA=1"},
		{"one column twice", "t\n2020-02-29 23:59\n", long("t:1mo,t:15m", ""), "2020-02,2020-02-29 23:45=1"},
		{"thousands", "a,b,v\nx,p,\"1,234\"\n",
			with(long("a,b", "v"), func(o *tensorio.Options) { o.Decimal = "point" }),
			"x,p=1234"},
		{"encoding", "a,b\ncaf\xe9,p\n",
			with(long("a,b", ""), func(o *tensorio.Options) { o.Encoding = "latin-1" }),
			"café,p=1"},
		{"bare matrix", "1,2\n,NA\n3,\n", none, "1,1=1 1,2=2 2,1=NaN 2,2=NaN 3,1=3 3,2=NaN"},
		{"header", "p,q\n1,2\n", none, "1,p=1 1,q=2"},
		{"row labels", "x,1,2\ny,3,4\n", none, "x,1=1 x,2=2 y,1=3 y,2=4"},
		{"R", "\"p\" \"q\"\n\"x\" 1 2\n\"y\" 3 4\n", none, "x,p=1 x,q=2 y,p=3 y,q=4"},
		{"pandas", ",0,1\n0,5,6\n1,7,8\n", none, "0,0=5 0,1=6 1,0=7 1,1=8"},
		{"NumPy", "# p,q\n1,2\n", none, "1,p=1 1,q=2"},
		{"years", "land,2001,2002\nx,5,6\n", tensorio.Options{Header: tensorio.Yes}, "x,2001=5 x,2002=6"},
		{"time of day", "a,t\nx,2020-01-01 08:25\nx,\"[2020-01-02 08:20:00,2020-01-02 08:40:00)\"\n",
			long("a,t:20m/day", ""), "x,08:20=2"},
		{"words for missing", "p,q\n?,1\n2,N.D.\n", tensorio.Options{MissingText: []string{"?", "n.d."}},
			"1,p=NaN 1,q=1 2,p=2 2,q=NaN"},
		{"ignored columns", "note,n,p,class,q\na,x,1,b,2\n", tensorio.Options{Ignore: []string{"1", "Class"}},
			"x,p=1 x,q=2"},
		{"instrument's preamble", "Sample:\t1\nData\n\t2\t4\t6\t8\n3\t1\t1\t1\t0\n5\t0\t0\t0\t1\n7\t0\t0\t0\t2\n",
			none, "3,2=1 3,4=1 3,6=1 3,8=0 5,2=0 5,4=0 5,6=0 5,8=1 7,2=0 7,4=0 7,6=0 7,8=2"},
		{"blank columns", "n,p,,q,\nx,1,,2,\n", none, "x,p=1 x,q=2"},
	} {
		x, err := tensorio.Read(saveTable(t, "t.csv", c.text), c.o)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := spellCells(x); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestBadTablesNameTheCause(t *testing.T) {
	var none tensorio.Options
	for _, c := range []struct {
		text string
		o    tensorio.Options
		want string
	}{
		{"a,b,v\nx,p,1\ny,q,2\n", tensorio.Options{Modes: []string{"a", "b"}, Value: "v"}, "`absent="},
		{"a,b,v\nx,p,1\n\ny,q,2kg\n", long("a,b", "v"), `line 4, column "v"`},
		{"a,b,v\nx,p,1\ny,q,inf\n", long("a,b", "v"), "line 3"},
		{"a,b,v\nx,\"p\nq\",1\ny,q\nz,r,1\n", long("a,b", "v"), "line 4 has 2 columns"},
		{"a,b,v\nx,p,1\ny,\"q,2\nz,r,1\n", long("a,b", "v"), "line 3"},
		{"x,p\ny,q,1\nz,r,2\nz,s,2\n", long("1,2", "3"), "line 1"},
		{"a,b,v\nx,p,1\nTotal,,1\n", long("a,b", "v"), "line 3 holds totals"},
		{"a,b,v\nx,p,\"1,234\"\n", long("a,b", "v"), "`decimal="},
		{"a;b;v\nx;p;1.234\ny;p;0,5\n", long("a,b", "v"), "`decimal="},
		{"a,b\ncaf\xe9,p\n", long("a,b", ""), "`encoding`"},
		{"a,b\nx,p\n", long("a,c", ""), `no column "c" among "a", "b"`},
		{"a,b\n", long("a,b", ""), "no rows"},
		{"who,what\nx,p\nx,p\nx,q\n", long("1,2", ""), "`header="},
		{"a,t\nx,03/04/2020\n", long("a,t:1d", ""), "`date-order="},
		{"a,t\nx,13/04/2020\nx,04/14/2020\n", long("a,t:1d", ""), "line 3 has the month first"},
		{"a,t\nx,2020-02-30\n", long("a,t:1d", ""), "line 2"},
		{"a,t\nx,1585872000000\n", long("a,t:1d", ""), "milliseconds"},
		{"a,t\nx,20200403\nx,20200413\n", long("a,t:1d", ""), "look like days"},
		{"a,t\nx,10:30\n", long("a,t:weekday", ""), "no date"},
		{"a,t\nx,0001-01-01\nx,9999-01-01\n", long("a,t:1m", ""), "longer bins"},
		{"a,t\nx,2020-01-01\n", long("a,t:fortnight", ""), "weekday"},
		{"a,b,v\nx,p,1\ny,q,2\n", none, "`modes="},
		{"a,b,v\nx,1,1\nx,2,2\ny,1,2\ny,2,2\n", none, "`modes="},
		{"user,item,stars\n1,1,5\n1,2,4\n2,1,3\n", none, "`modes="},
		{"1 1 5\n1 2 4\n1 3 4\n2 1 3\n2 2 1\n2 3 2\n3 1 2\n3 2 2\n3 3 1\n", none, "`modes="},
		{"land,2001,2002\nx,5000,6\ny,7,80000\n", none, "`header="},
		{"p,q,r\n1001,1,2\n1007,3,4\n1003,5,6\n", none, "`row-labels="},
		{"1,2,3\n4,5,6\n7x,8,9\n1,1,1\n", none, "line 3, column 1"},
		{"a,t\nx,2020-01-01\n", long("a,t:7m/day", ""), "equal parts"},
		{"1,2\n3,4\n", tensorio.Options{Ignore: []string{"1", "2"}}, "no columns"},
		{"n,p\nx,1\ny,2\nTotal,3\n", none, "line 4 holds totals"},
	} {
		_, err := tensorio.Read(saveTable(t, "t.csv", c.text), c.o)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "t.csv") {
			t.Errorf("%q: got %v, want an error with %q", c.text, err, c.want)
		}
	}
}

func TestAxesOfLongTables(t *testing.T) {
	path := saveTable(t, "t.csv", "from,to,nm,t\n3,5,250,2020-01-01\n7,3,255,2020-01-02\n3,9,260,2020-03-01\n")
	o := long("from,to,nm,t:1d", "")
	o.SameLabels = [][]int{{0, 1}}
	in, err := tensorio.Load(path, o)
	if err != nil {
		t.Fatal(err)
	}
	axes := in.Tensor.Axes()
	if !slices.Equal(in.Tensor.Shape(), []int{4, 4, 3, 61}) || axes[0].Coords != nil ||
		!slices.Equal(axes[2].Coords, []float64{250, 255, 260}) || axes[3].Name != "t" || axes[3].Bin != "1d" {
		t.Errorf("shape %v, axes %v", in.Tensor.Shape(), axes)
	}
	if got, want := spellCells(
		in.Tensor,
	), "3,5,250,2020-01-01=1 3,9,260,2020-03-01=1 7,3,255,2020-01-02=1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(in.Warnings) != 1 || !strings.Contains(in.Warnings[0], "from 2020-01-03 to 2020-02-29") {
		t.Errorf("warnings %q", in.Warnings)
	}
}

func TestLookalikeLabelsAreKeptWithAWarning(t *testing.T) {
	for _, twin := range []string{"lax", "LAX.", "ＬＡＸ"} {
		in, err := tensorio.Load(saveTable(t, "t.csv", "a,b\nLAX,p\n"+twin+",p\n"), long("a,b", ""))
		if err != nil || in.Tensor.Shape()[0] != 2 || len(in.Warnings) != 1 || !strings.Contains(in.Warnings[0], twin) {
			t.Errorf("%s: got %+v, %v", twin, in, err)
		}
	}
}

func TestFolderOfMatrices(t *testing.T) {
	folder := filepath.Dir(saveTable(t, "s10.csv", "n,p\nx,10\ny,11\n"))
	add := func(name, text string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	add("s2.tsv", "n\tp\nx\t2\ny\t3\n")
	add(".DS_Store", "\x00")
	if got, want := spellCells(
		mustRead(t, folder, tensorio.Options{}),
	), "s2,x,p=2 s2,y,p=3 s10,x,p=10 s10,y,p=11"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	add("s3.csv", "n,p\nx,1\n")
	add("s4.csv", "n,p\ny,1\nx,1\n")
	_, err := tensorio.Read(folder, tensorio.Options{})
	if err == nil || !strings.Contains(err.Error(), `s3.csv has shape 1×1; s4.csv has row "y" in place of "x"`) {
		t.Errorf("got %v", err)
	}
}

func TestRealTables(t *testing.T) {
	var none tensorio.Options
	yes := tensorio.Options{Header: tensorio.Yes}
	// The figures come from the data's descriptions or, failing that, from pandas.
	for _, c := range []struct {
		file    string
		o       tensorio.Options
		shape   string
		entries int // that are not missing
		sum     float64
	}{
		{"us-flights-2001/flights-4weeks.csv.gz", long("origin,destination,date:weekday,date:hour", ""),
			"223×223×7×24", 143380, 458388},
		{"primary-school/primaryschool.csv.gz",
			with(long("2,3,1:1h", ""), func(o *tensorio.Options) { o.SameLabels = [][]int{{0, 1}} }),
			"242×242×34", 26351, 125773},
		{"depaulmovie/ratings.txt", long("userid,itemid,time,location,companion", "rating"),
			"97×79×3×3×4", 5029, 16744.5},
		{"college-grades/grades.csv", none, "173×12", 1306, 8922},
		{"college-grades/cleaned_Unicamp.csv", tensorio.Options{Missing: []float64{0}}, "173×12", 1306, 8922},
		{"all-aml/all_aml.csv", none, "5000×38", 190000, 65006387},
		{"all-aml/ALL_AML_data.txt", none, "5000×38", 190000, 65006387},
		{"los-loop-speed/los_speed.csv.gz", yes, "2016×207", 417312, 24576105.6563},
		{"eem-stardom/EEMs/di25se06/d423sf.csv", none, "104×46", 4784, 1217764777.01},
	} {
		x := mustRead(t, testkit.Data(t, c.file), c.o)
		entries, sum := 0, 0.0
		for _, value := range x.Values() {
			if !math.IsNaN(value) {
				entries, sum = entries+1, sum+value
			}
		}
		if shape := tensor.FormatShape(x.Shape()); shape != c.shape || entries != c.entries ||
			math.Abs(sum/c.sum-1) > 1e-9 {
			t.Errorf("%s: shape %s, %d entries, sum %v", c.file, shape, entries, sum)
		}
	}
	for file, want := range map[string]string{
		"los-loop-speed/los_speed.csv.gz": "`header=",
		"ml-latest-small/ratings.csv.gz":  "`modes=",
		"depaulmovie/ratings.txt":         "`modes=",
	} {
		if _, err := tensorio.Read(testkit.Data(t, file), none); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a request for %s", file, err, want)
		}
	}
}

func TestWorkbookMatchesItsCSV(t *testing.T) {
	o := long("userid,itemid,mood,weather", "rating")
	book := mustRead(t, testkit.Data(t, "incarmusic/Data_InCarMusic.xlsx"), o)
	text := mustRead(t, testkit.Data(t, "incarmusic/ratings.csv"), o)
	if spellCells(book) != spellCells(text) || book.Shape()[0] != 42 || book.Shape()[1] != 139 {
		t.Errorf("the workbook gives shape %v, and the CSV %v", book.Shape(), text.Shape())
	}
}

func FuzzTable(f *testing.F) {
	testkit.CapMemory(f)
	f.Add("a,b,v\nx,2020-01-02 03:04,1.5\n\"y\"\"\",3/4/20,\n")
	f.Add("title\n;1;2;3\n1;2,5;;\n2;1.000,5;NA;3\n")
	f.Add("# p q\r\nx 1 2\r\n")
	f.Add(",a,,b,\n,1,2,1,2\nid,,,,\np,5,6,7,8\n")
	f.Add("1/2/11,x\n2/1/11,x\n,y\n1/2/11,y\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, o := range []tensorio.Options{{}, long("1,2", ""), long("a,b:1y", "v")} {
			o.Stdin = strings.NewReader(text)
			if x, err := tensorio.Read("-", o); err == nil &&
				slices.ContainsFunc(x.Values(), func(v float64) bool { return math.IsInf(v, 0) }) {
				t.Error("an infinite value was read")
			}
		}
	})
}
