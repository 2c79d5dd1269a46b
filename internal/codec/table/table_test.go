package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func allRows(t *testing.T, data []byte, o Options) [][]string {
	t.Helper()
	table, err := Open(bytes.NewReader(data), o)
	if err != nil {
		t.Fatal(err)
	}
	rows := [][]string{table.Header}
	for row, err := range table.Rows() {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, slices.Clone(row.Cells))
	}
	return rows
}

func TestSplitterReadsWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.Map(rapid.StringOf(rapid.SampledFrom([]rune("ab\",;\n é"))), strings.TrimSpace)
		want := rapid.SliceOfN(rapid.SliceOfN(cell, 2, 4), 1, 5).Draw(t, "rows")
		var text strings.Builder
		out := csv.NewWriter(&text)
		out.UseCRLF = rapid.Bool().Draw(t, "CRLF")
		if err := out.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		var got [][]string
		for row, err := range newChunk([]byte(text.String()), 1, ",").rows {
			if errors.Is(err, errStrayQuote) {
				t.Skip("the lines of a cell look like rows")
			} else if err != nil {
				t.Fatal(err)
			}
			got = append(got, slices.Clone(row.Cells))
		}
		want = slices.DeleteFunc(want, func(cells []string) bool { return extent(cells) == 0 })
		if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestChunksKeepOrderAndLineNumbers(t *testing.T) {
	const rows = 3 * chunkSize / 20
	var text strings.Builder
	text.WriteString("label,number\r\n")
	for i := range rows {
		fmt.Fprintf(&text, "\"two\r\nlines %03d\",%d\r\n", i%997, i)
	}
	read := func(text string) ([]Column, error) {
		table, err := Open(strings.NewReader(text), Options{Header: Yes})
		if err != nil {
			return nil, err
		}
		return table.Read(Field{Column: 0}, Field{Column: 1, Kind: Numbers})
	}
	columns, err := read(text.String())
	if err != nil || len(columns[0].Codes) != rows {
		t.Fatal(err)
	}
	for i, number := range columns[1].Numbers {
		if number != float64(i) || int(columns[0].Codes[i]) != i%997 {
			t.Fatalf("row %d has label %d and number %v", i, columns[0].Codes[i], number)
		}
	}
	if _, err := read(text.String() + "x,y\r\n"); err == nil ||
		!strings.HasPrefix(err.Error(), fmt.Sprintf("line %d,", 2*rows+2)) {
		t.Errorf("got %v", err)
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{
		"0.1", "-123456789.012345", "9007199254740993", "1e-5", "+.5", "1.", "-", "1e", "1-2", "1e999",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got, ok := Number(cell)
		if ok && (math.IsNaN(got) || math.IsInf(got, 0)) {
			t.Fatalf("%q gives %v", cell, got)
		}
		if strings.Trim(cell, "0123456789.+-eE") != "" || strings.Count(cell, ".") > 1 {
			return
		}
		if want, err := strconv.ParseFloat(cell, 64); ok != (err == nil) || ok && got != want {
			t.Fatalf("%q gives %v, %v, but strconv %v, %v", cell, got, ok, want, err)
		}
	})
}

func TestBinsAgreeWithTheCalendar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(-3e9, 5e9).Draw(t, "seconds"), 0).UTC()
		for name, want := range map[string]string{
			"hour": strconv.Itoa(at.Hour()), "weekday": at.Format("Mon"), "month": at.Format("Jan"),
			"15m": at.Truncate(15 * time.Minute).Format("2006-01-02 15:04"), "1d": at.Format(time.DateOnly),
			"1w": at.AddDate(0, 0, -(int(at.Weekday())+6)%7).Format(time.DateOnly), "1mo": at.Format("2006-01"),
		} {
			bin, err := ParseBin(name)
			if got := bin.Label(bin.Slice(at.Unix())); err != nil || got != want {
				t.Fatalf("%s of %v is %s, want %s (%v)", name, at, got, want, err)
			}
		}
	})
}

func TestExcelGivesRawValuesAndDates(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		testkit.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		testkit.NoError(t, book.SetCellValue("Sheet1", "A1", "A cover sheet"))
		_, err := book.NewSheet("data")
		testkit.NoError(t, err)
		testkit.NoError(t, book.SetCellValue("data", "A1", "A title"))
		testkit.NoError(t, book.SetSheetRow("data", "A3", &[]any{"shop", "when", "share"}))
		testkit.NoError(
			t, book.SetSheetRow("data", "A4", &[]any{"007", time.Date(2020, 4, 3, 17, 0, 0, 0, time.UTC), 0.123456789}),
		)
		testkit.NoError(t, book.SetSheetRow("data", "B5", &[]any{time.Date(2020, 4, 4, 0, 0, 0, 0, time.UTC)}))
		testkit.NoError(t, book.MergeCell("data", "A4", "A5"))
		percent, err := book.NewStyle(&excelize.Style{NumFmt: 9})
		testkit.NoError(t, err)
		testkit.NoError(t, book.SetCellStyle("data", "C4", "C4", percent))
		data, err := book.WriteToBuffer()
		testkit.NoError(t, err)
		want := [][]string{
			{"shop", "when", "share"},
			{"007", "2020-04-03 17:00:00", "0.123456789"},
			{"007", "2020-04-04", ""},
		}
		if got := allRows(t, data.Bytes(), Options{Format: Excel, Header: Yes}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestParquetTypes(t *testing.T) {
	type record struct {
		At    time.Time `parquet:"at,timestamp(microsecond)"`
		Day   int32     `parquet:"day,date"`
		Price int64     `parquet:"price,decimal(2:10)"`
		Big   uint64    `parquet:"big"`
		Small float32   `parquet:"small"`
		None  *string   `parquet:"none"`
		Index string    `parquet:"__index_level_0__"`
	}
	var data bytes.Buffer
	err := parquet.Write(
		&data, []record{{time.Date(1969, 4, 3, 17, 0, 0, 0, time.UTC), 1, -1250, math.MaxUint64, 0.1, nil, "x"}},
	)
	if err != nil {
		t.Fatal(err)
	}
	want := [][]string{
		{"", "at", "day", "price", "big", "small", "none"},
		{"x", "1969-04-03 17:00:00+00:00", "1970-01-02", "-12.50", "18446744073709551615", "0.1", ""},
	}
	if got := allRows(t, data.Bytes(), Options{Format: Parquet}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAChunkEndsWhereSplittingAllOfItWould(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	c := &chunker{separator: ","}
	for range 20000 {
		text := make([]byte, 1+random.IntN(200))
		for i := range text {
			text[i] = "aa\"\",, \n"[random.IntN(8)]
		}
		text[len(text)-1] = '\n'
		_, err := headOf(newChunk(slices.Clip(text), 1, ",").rows)
		if errors.Is(err, csv.ErrQuote) || errors.Is(err, errStrayQuote) {
			continue // reading stops there, wherever the chunk ends
		}
		if got, want := c.wholeRows(text), c.openRow(text); got != want {
			t.Fatalf("%q is cut at %d, want %d", text, got, want)
		}
	}
}

func TestParquetLeavesOutBlankRowsOnly(t *testing.T) {
	type record struct {
		Label  *string
		Note   *string
		Number *float64
	}
	records := make([]record, 5000)
	for i := range records {
		records[i] = record{new("x"), new("y"), new(float64(i))}
	}
	records[2500], records[4200] = record{}, record{Note: new("y")}
	var data bytes.Buffer
	if err := parquet.Write(&data, records, parquet.MaxRowsPerRowGroup(3000), parquet.PageBufferSize(512)); err != nil {
		t.Fatal(err)
	}
	columns, err := testkit.Must(Open(&data, Options{Format: Parquet})).Read(Field{Column: 2, Kind: Numbers})
	if err != nil {
		t.Fatal(err)
	}
	if got := columns[0].Numbers; len(got) != 4999 || got[2500] != 2501 || !math.IsNaN(got[4199]) || got[4998] != 4999 {
		t.Errorf("got %d numbers, ending in %v", len(got), got[len(got)-1])
	}
}
