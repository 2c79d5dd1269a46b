package tensorio_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// onesLike returns a rank-1 model of ones with the given shape and axes.
func onesLike(shape []int, axes []tensor.Axis) *model.Model {
	m := &model.Model{Kind: model.CP, Weights: []float64{1}, Axes: axes}
	for _, size := range shape {
		m.Factors = append(m.Factors, mat.NewDense(size, 1, slices.Repeat([]float64{1}, size)))
	}
	return m
}

func visitsModel(t *testing.T) *model.Model {
	t.Helper()
	o := long("who,at:weekday,at:hour", "")
	o.Zone = "+02:00"
	x := mustRead(t, saveTable(t, "train.csv", "who,at\n=1+1,0\n007,3600\n"), o)
	return onesLike(x.Shape(), x.Axes())
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCellsFollowTheModel(t *testing.T) {
	path := saveTable(t, "cells.csv", "AT,n,Who\n90000,5,=1+1\n0,6,new\n90000,7,=1+1\n")
	cells, err := tensorio.ReadCells(path, tensorio.Options{Like: visitsModel(t)})
	if err != nil {
		t.Fatal(err)
	}
	want := tensor.Cells{Index: [][]int32{{1, tensor.Unseen, 1}, {4, 3, 4}, {3, 2, 3}}, Values: []float64{5, 6, 7}}
	if !reflect.DeepEqual(cells.Cells, want) {
		t.Errorf("got %v, want %v", cells.Cells, want)
	}
	result := tensorio.Column{Name: "prediction", Numbers: []float64{-1, 0.5, 2}}
	err = tensorio.WriteCells(path+".csv", cells, result)
	if out, _ := os.ReadFile(path + ".csv"); err != nil ||
		string(out) != "Who,AT,prediction\n'=1+1,90000,-1\nnew,0,0.5\n'=1+1,90000,2\n" {
		t.Errorf("wrote %q, %v", out, err)
	}
	if err := tensorio.WriteCells(path+".tns", cells, result); err == nil {
		t.Error("an unseen label was given an index")
	}
}

func TestCellsOfAModelWithNoLabels(t *testing.T) {
	m := onesLike([]int{2, 3, 2}, nil)
	m.IndexBase = model.FromZero
	for name, text := range map[string]string{"c.tns": "1 2 1\n1 1 1\n", "c.csv": "i,j,k\n1,2,1\n1,1,1\n"} {
		path := saveTable(t, name, text)
		cells, err := tensorio.ReadCells(path, tensorio.Options{Like: m})
		if err != nil {
			t.Fatal(err)
		}
		if err := tensorio.WriteCells(path+".tns", cells, tensorio.Column{Numbers: []float64{7, 8}}); err != nil {
			t.Fatal(err)
		}
		if got := fileText(t, path+".tns"); got != "1 2 1 7\n1 1 1 8\n" || cells.Values != nil ||
			cells.Index[1][0] != 2 {
			t.Errorf("%s: read %v, wrote %q", name, cells.Cells, got)
		}
	}
	if _, err := tensorio.ReadCells(saveTable(t, "c.csv", "1,3,1\n"), tensorio.Options{Like: m}); err == nil {
		t.Error("an index beyond the shape was accepted")
	}
}

func TestCellsOfAMatrix(t *testing.T) {
	m := onesLike([]int{2, 3}, []tensor.Axis{{Labels: []string{"x", "y"}}, {Labels: []string{"p", "q", "r"}}})
	for text, want := range map[string]tensor.Cells{
		",r,p,q\ny,1,,\nx,,2,\n": {Index: [][]int32{{0, 1}, {0, 2}}, Values: []float64{2, 1}},
		"a,b,v\ny,r,1\nx,p,2\n":  {Index: [][]int32{{1, 0}, {2, 0}}, Values: []float64{1, 2}},
	} {
		cells, err := tensorio.ReadCells(saveTable(t, "c.csv", text), tensorio.Options{Like: m})
		if err != nil || !reflect.DeepEqual(cells.Cells, want) {
			t.Errorf("%q: got %v, %v", text, cells, err)
		}
	}
}

func TestNewSamplesTakeTheModelsAxes(t *testing.T) {
	path := saveTable(t, "new.csv", "at,who\n0,new\n")
	x := mustRead(t, path, tensorio.Options{Like: visitsModel(t), FreeModes: []int{0}})
	if got := spellCells(x); got != "new,Thu,2=1" || !slices.Equal(x.Shape(), []int{1, 7, 24}) {
		t.Errorf("got %s in %v", got, x.Shape())
	}
	if _, err := tensorio.Read(path, tensorio.Options{Like: visitsModel(t)}); err == nil ||
		!strings.Contains(err.Error(), `no "new"`) {
		t.Errorf("got %v", err)
	}
}

func TestTablesRoundTrip(t *testing.T) {
	x, err := tensor.NewDense([]int{3, 2}, []float64{0.123456789012345, -2e-300, math.NaN(), math.NaN(), 1.234, 1e21})
	if err != nil {
		t.Fatal(err)
	}
	for mode, axis := range []tensor.Axis{
		{Name: "z", Labels: []string{"007", "'=x", "=1+1"}},
		{Name: "a", Labels: []string{"p,\"q\"\n;r", "é"}},
	} {
		if err := x.SetAxis(mode, axis); err != nil {
			t.Fatal(err)
		}
	}
	for _, extension := range []string{".csv", ".tsv.gz", ".xlsx", ".parquet"} {
		for isLong, o := range map[bool]tensorio.Options{false: {}, true: long("1,2", "value")} {
			path := filepath.Join(t.TempDir(), "x"+extension)
			if err := tensorio.Write(path, x, tensorio.WriteOptions{Long: isLong}); err != nil {
				t.Fatal(err)
			}
			if got := spellCells(mustRead(t, path, o)); got != spellCells(x) {
				t.Errorf("%s: got %s, want %s", extension, got, spellCells(x))
			}
		}
	}
}

func TestModelExport(t *testing.T) {
	m := visitsModel(t)
	m.Mean, m.Offsets = 3, [][]float64{{0.5, -1}, nil, nil}
	folder := filepath.Join(t.TempDir(), "model")
	for _, path := range []string{folder, folder + ".xlsx"} {
		if err := tensorio.WriteModel(path, m); err != nil {
			t.Fatal(err)
		}
	}
	if got := fileText(t, filepath.Join(folder, "who.csv")); got != "who,component1,offset\n007,1,0.5\n'=1+1,1,-1\n" {
		t.Errorf("who.csv is %q", got)
	}
	book, err := excelize.OpenFile(folder + ".xlsx")
	if err != nil {
		t.Fatal(err)
	}
	if got := book.GetSheetList(); !slices.Equal(
		got, []string{"who", "at_weekday", "at_hour", "weights", "model", "polyad"},
	) {
		t.Errorf("sheets %q", got)
	}
	label, _ := book.GetCellValue("who", "A3")
	if formula, _ := book.GetCellFormula("who", "A3"); label != "=1+1" || formula != "" {
		t.Errorf("label %q, formula %q", label, formula)
	}
	err = tensorio.CheckModelOutput(folder+".xlsx", tensorio.ModelOutline{Kind: model.CP, Shape: []int{2, 1 << 20}})
	if err == nil || !strings.Contains(err.Error(), "mode 2") {
		t.Errorf("got %v", err)
	}
}

func TestReadAxis(t *testing.T) {
	films := tensor.Axis{Labels: []string{"2", "1", "0"}}
	for _, c := range []struct {
		file, column string
		axis         tensor.Axis
		size         int
		label, title string // of the first index
	}{
		{"ml-latest-small/movies.csv", ":title", films, 3, "2", "Jumanji (1995)"},
		{"ml-latest-small/movies.csv", "", films, 3, "2", "Jumanji (1995)"},
		{"amino/emission_nm.txt", "", tensor.Axis{}, 201, "250", "250"},
		{"bbc-news/bbc.terms", "", tensor.Axis{}, 9635, "ad", "ad"},
		{"icews14/entities.txt", "", tensor.Axis{}, 7128, "Cyprian Awiti", "Cyprian Awiti"},
		{"us-flights-2001/airports.csv", ":iata", tensor.Axis{}, 229, "ABE", "ABE"},
		{"us-flights-2001/airports.csv", ":City", tensor.Axis{Labels: []string{"ABI"}}, 1, "ABI", "Abilene"},
		{"primary-school/people.csv", ":class", tensor.Axis{}, 242, "1", "5B"},
		{"all-aml/ALL_AML_genes.txt", "", tensor.Axis{}, 5000, "M12759_at", "M12759_at"},
	} {
		axis, err := tensorio.ReadAxis(testkit.Data(t, c.file)+c.column, c.axis, c.size, tensorio.Options{})
		if err != nil {
			t.Errorf("%s: %v", c.file, err)
		} else if axis.Label(0) != c.label || axis.Title(0) != c.title || (axis.Coords != nil) != (c.label == "250") {
			t.Errorf("%s: label %q, title %q, %d coordinates", c.file, axis.Label(0), axis.Title(0), len(axis.Coords))
		}
	}
	_, err := tensorio.ReadAxis(testkit.Data(t, "amino/emission_nm.txt"), tensor.Axis{}, 200, tensorio.Options{})
	if err == nil || !strings.Contains(err.Error(), "201 rows, but the mode has 200") {
		t.Errorf("got %v", err)
	}
}
