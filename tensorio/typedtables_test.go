package tensorio_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func tableFile(name string) string { return filepath.Join("testdata", "tables", name) }

// A reading is a table, and how its cells begin or what its error says.
type reading struct {
	file   string
	o      tensorio.Options
	shape  string // or empty for an error
	begins string
}

func (r reading) check(t *testing.T, path string) {
	t.Helper()
	x, err := tensorio.Read(path, r.o)
	switch {
	case r.shape == "":
		if err == nil || !strings.Contains(err.Error(), r.begins) {
			t.Errorf("%q: got %v, want an error with %q", r.file, err, r.begins)
		}
	case err != nil:
		t.Errorf("%q: %v", r.file, err)
	case tensor.FormatShape(x.Shape()) != r.shape || !strings.HasPrefix(spellCells(x), r.begins):
		t.Errorf("%q: got %v with %.200s, want %s with %s", r.file, x.Shape(), spellCells(x), r.shape, r.begins)
	}
}

func counted(modes, value string) tensorio.Options {
	return with(long(modes, value), func(o *tensorio.Options) { o.Absent = tensorio.AbsentZero })
}

func TestParquetMeansWhatPandasAndArrowMean(t *testing.T) {
	var none tensorio.Options
	inUTC := with(long("a,t:weekday", "v"), func(o *tensorio.Options) { o.Zone = "UTC" })
	for _, r := range []reading{
		{"pq_id_index.parquet", none, "6×3", "1001,iron=5.09 1001,zinc=8.6 1001,lead=2.15 1004,iron=8.59"},
		{"pq_named_index.parquet", none, "6×3", "250.5,iron=5.09"},
		{"pq_range_index.parquet", none, "6×3", "2001,iron=5.09"},
		{"pq_text_index.parquet", none, "6×3", "a,iron=5.09"},
		{"pq_range_index.parquet", long("year:2", "iron"), "4", "2000=5.09"},
		{"pq_zone.parquet", long("a,t:weekday", "v"), "2×7", "x,Fri=1.5 x,Sat=2.5 y,Fri=3.5"},
		{"pq_zone.parquet", inUTC, "2×7", "x,Sat=2 "},
		{"pq_float16.parquet", none, "6×3", "1,iron=5.08984375 1,zinc=8.6015625"},
		{"pq_parts", none, "6×3", "1,iron=5.09"},
		{"pq_hive.parquet", long("year,b", "v"), "2×2", "2023,p=1.5 2023,q=2.5 2024,p=3.5 2024,q=4.5"},
		{"pq_hive.parquet", none, "", "`ignore=year`"},
		{"types.parquet", long("size", "wait"), "3", "small=90 medium=1.5 large=172800"},
		{"types.parquet", long("month,week", "count"), "2×2", "1969-12,1969-12-29/1970-01-04=7 2024-01,2024-01-01/"},
		{"types.parquet", long("flag,quarter", "price"), "2×2", "False,1969Q4=-0.1 True,2024Q1=1.235"},
		{"types.parquet", long("tags", ""), "", "holds lists"},
		{"types.parquet", long("1", "count"), "3", "small=5 medium=NaN large=7"}, // its row numbers are no column
	} {
		r.check(t, tableFile(r.file))
	}
}

func TestAFolderIsOneTableOnlyIfItSaysSo(t *testing.T) {
	folder := t.TempDir()
	for k, name := range []string{"a.parquet", "b.parquet"} {
		data := testkit.Must(os.ReadFile(tableFile("pq_parts/part-0000" + string(rune('0'+k)) + ".parquet")))
		testkit.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	reading{shape: "2×3×3", begins: "a,1,iron=5.09"}.check(t, folder)
	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "_SUCCESS"), nil, 0o600))
	reading{shape: "6×3", begins: "1,iron=5.09"}.check(t, folder)
	other := testkit.Must(os.ReadFile(tableFile("pq_zone.parquet")))
	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "c.parquet"), other, 0o600))
	reading{begins: `c.parquet: it lacks the column "iron"`}.check(t, folder)
}

func TestWorkbookCellsKeepTheirTypes(t *testing.T) {
	for _, r := range []reading{
		{"xl_decimal.xlsx", tensorio.Options{Decimal: "comma"}, "3×2", "x,a=2.125 x,b=4 y,a=3 y,b=1.5 z,a=5.375"},
		{"xl_17.xlsx", long("dose,b", "v"), "2×2", "1.1,p=1.5 1.1,q=2.5 2.2,p=3.5"},
		{"xl_formula.xlsx", tensorio.Options{}, "", "the formula in D2 was saved without its value"},
		{"xl_formula.xlsx", tensorio.Options{Ignore: []string{"c"}}, "3×2", "x,a=1.5"},
		{"xl_merged_value.xlsx", counted("a,b", "v"), "2×2", "x,p=10 y,p=3.5 y,q=4.5"},
		{"xl_duration.xlsx", counted("a,b", "v"), "2×2", "x,p=18000 x,q=108000 y,p=3600"},
	} {
		r.check(t, tableFile(r.file))
	}
	in := testkit.Must(tensorio.Load(tableFile("xl_duration.xlsx"), counted("a,b", "v")))
	if !strings.Contains(in.Description, "in seconds") {
		t.Errorf("no unit is stated in %q", in.Description)
	}
	x := mustRead(t, tableFile("xl_17.xlsx"), long("dose,b", "v"))
	o := tensorio.Options{Like: onesLike(x.Shape(), x.Axes())}
	cells, err := tensorio.ReadCells(tableFile("xl_17_cells.csv"), o)
	if err != nil || !slices.Equal(cells.Index[0], []int32{0, 1}) {
		t.Errorf("got %v, %v", cells, err)
	}
}

func TestNumberFormatsSayWhatANumberIs(t *testing.T) {
	for code, want := range map[string]string{
		`0.00" days"`: "1.5", `0.0E+00`: "1.5", `[Red]#,##0`: "1.5",
		`[$€-407]0.00`: "1.5", `0\ \m`: "1.5", `0%`: "1.5",
		`[h]:mm`: "36:00:00", `[mm]:ss`: "36:00:00",
		`d/m/yy`: "1900-01-01 12:00:00", `[$-409]mmm;@`: "1900-01-01 12:00:00",
	} {
		book := excelize.NewFile()
		testkit.NoError(t, book.SetSheetCol("Sheet1", "A1", &[]any{"a", 1.5}))
		style := testkit.Must(book.NewStyle(&excelize.Style{CustomNumFmt: &code}))
		testkit.NoError(t, book.SetCellStyle("Sheet1", "A2", "A2", style))
		path := filepath.Join(t.TempDir(), "t.xlsx")
		testkit.NoError(t, book.SaveAs(path))
		reading{code, long("a", ""), "1", want + "=1"}.check(t, path)
	}
}

func TestATableInMemoryReadsAsItsFileDoes(t *testing.T) {
	friday := time.Date(2024, 1, 6, 2, 0, 0, 0, time.UTC).UnixMilli()
	saturday := friday + 11*time.Hour.Milliseconds()
	events := &tensorio.Table{Columns: []tensorio.TableColumn{
		{Name: "a", Values: []string{"unused", "y", "x"}, Codes: []int32{2, 2, 1, 1}},
		{Name: "t", Values: tensorio.Timestamps{
			Ticks: []int64{friday, saturday, friday, saturday}, Unit: time.Millisecond, Zone: "America/New_York",
		}},
		{Name: "v", Values: []float64{1.5, 2.5, 3.5, 4.5}},
	}}
	for _, o := range []tensorio.Options{long("a,t:weekday", "v"), long("t,a", "v"), long("a,t:1h", "")} {
		want := mustRead(t, tableFile("pq_zone.parquet"), o)
		o.Table = events
		if got := mustRead(t, "-", o); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: got %s in %v, want %s in %v",
				o.Modes, spellCells(got), got.Axes(), spellCells(want), want.Axes())
		}
	}
	values := []float64{0.5, math.NaN(), 2.5}
	matrix := &tensorio.Table{Columns: []tensorio.TableColumn{
		{Name: "p", Values: values},
		{Name: "q", Values: []int64{4, 0, 1}, Missing: []bool{false, true, false}},
		{Name: "nm", Values: []float32{250, 250.1, 251}, Index: true},
	}}
	got := mustRead(t, "-", tensorio.Options{Table: matrix, Absent: tensorio.AbsentZero})
	file := saveTable(t, "t.csv", "nm,p,q\n250.0,0.5,4\n250.1,,\n251.0,2.5,1\n")
	want := mustRead(t, file, tensorio.Options{RowLabels: tensorio.Yes, Absent: tensorio.AbsentZero})
	if !reflect.DeepEqual(got, want) || !math.IsNaN(values[1]) {
		t.Errorf("got %s, want %s; the column is now %v", spellCells(got), spellCells(want), values)
	}
}

func TestEveryReaderTakesATableInMemory(t *testing.T) {
	o := tensorio.Options{Table: &tensorio.Table{Columns: []tensorio.TableColumn{
		{Name: "head", Values: []int64{7, 8}},
		{Name: "relation", Values: []string{"r", "r"}},
		{Name: "tail", Values: []float64{8, 9}},
	}}}
	graph := testkit.Must(tensorio.LoadTriples("-", o)).Tensor
	if got := spellCells(graph); got != "7,r,8=1 8,r,9=1" {
		t.Fatalf("got %s", got)
	}
	if axis, err := tensorio.ReadAxis("-:tail", graph.Axes()[0], 3, o); err != nil || axis.Title(1) != "9" {
		t.Errorf("got %v, %v", axis, err)
	}
	if side, err := tensorio.LoadSide("-", o, graph, 0); err != nil ||
		spellCells(side.Tensor) != "7,relation=r=1 7,tail=8 8,relation=r=1 8,tail=9" {
		t.Errorf("got %v, %v", side, err)
	}
	o.Like = onesLike(graph.Shape(), graph.Axes())
	if cells, err := tensorio.ReadCells("-", o); err != nil || !slices.Equal(cells.Index[2], []int32{1, 2}) {
		t.Errorf("got %v, %v", cells, err)
	}
}

func TestBadTablesInMemoryNameTheColumn(t *testing.T) {
	for want, column := range map[string]tensorio.TableColumn{
		`"b" has 1 rows`:   {Values: []int64{1}},
		"the code 2":       {Values: []string{"x"}, Codes: []int32{0, 2}},
		"[]int":            {Values: []int{1, 2}},
		"its unit":         {Values: tensorio.Durations{Ticks: []int64{1, 2}}},
		`"Mars"`:           {Values: tensorio.Timestamps{Ticks: []int64{1, 2}, Unit: time.Second, Zone: "Mars"}},
		"they are missing": {Values: []int64{1, 2}, Missing: []bool{true}},
	} {
		column.Name = "b"
		first := tensorio.TableColumn{Name: "a", Values: []float64{1, 2}}
		o := tensorio.Options{Table: &tensorio.Table{Columns: []tensorio.TableColumn{first, column}}}
		reading{file: want, o: o, begins: want}.check(t, "-")
	}
}

func FuzzTypedTable(f *testing.F) {
	testkit.CapMemory(f)
	for _, name := range []string{"types.parquet", "pq_range_index.parquet", "xl_merged_value.xlsx"} {
		f.Add(testkit.Must(os.ReadFile(tableFile(name))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, o := range []tensorio.Options{{}, long("1,2", "3"), long("1,2:1y", "")} {
			o.Stdin = strings.NewReader(string(data))
			if x, err := tensorio.Read("-", o); err == nil {
				testkit.NoError(t, tensor.Check(x))
			} else if strings.Contains(err.Error(), "goroutine") {
				t.Error(err)
			}
		}
	})
}

func TestAWorkbooksErrorIsNoLabel(t *testing.T) {
	asMissing := with(long("a,b", "v"), func(o *tensorio.Options) { o.MissingText = []string{"#DIV/0!", "#REF!"} })
	checkTexts(t, []reading{
		{"xl_errors.xlsx", long("a,b", "v"), "", "the error #DIV/0! in A3"},
		{"xl_errors.xlsx", asMissing, "3×2", ""},
		{"xl_errors.xlsx", long("b", "v"), "2", "p=2 q=3"},
	}...)
}
