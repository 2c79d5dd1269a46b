package tensorio_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/parquet-go/parquet-go"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A sale is a row of a table in parts. Empty text and nil are missing.
type sale struct {
	Shop   string   `parquet:"shop,optional"`
	Item   string   `parquet:"item,optional"`
	Day    string   `parquet:"day,optional"`
	Amount *float64 `parquet:"amount,optional"`
}

// sales returns rows whose labels are text and numbers, and first occur in no order. Only
// the last rows show that the month comes first.
func sales(n int) (rows []sale) {
	shops := []string{"north", "10", "9", "Ämter", "east", "007", "2.0", "2", ""}
	for k := range n {
		day := fmt.Sprintf("01/%02d/2024", 1+k*20/n)
		shop, item := shops[(k*k/7+k/11)%len(shops)], fmt.Sprint("item ", (n-k)*7%(3+k/4))
		rows = append(rows, sale{shop, item, day, new(0.5 + float64(k%6))})
	}
	return rows
}

// sparkFolder saves rows in so many parts, as Spark does, and returns the folder and the parts.
func sparkFolder(t *testing.T, rows []sale, parts int) (folder string, paths []string) {
	folder = t.TempDir()
	testkit.NoError(t, os.WriteFile(filepath.Join(folder, "_SUCCESS"), nil, 0o600))
	for k := range parts {
		name := fmt.Sprintf("part-%05d-c000.snappy.parquet", k)
		paths = append(paths, filepath.Join(folder, name))
		testkit.NoError(t, parquet.WriteFile(paths[k], rows[k*len(rows)/parts:(k+1)*len(rows)/parts]))
		testkit.NoError(t, os.WriteFile(filepath.Join(folder, "."+name+".crc"), []byte("crc"), 0o600))
	}
	return folder, paths
}

// loadTogether returns what n simulated processes read between them, or the first error.
func loadTogether(n int, paths []string, o tensorio.Options) (whole *tensorio.Input, err error) {
	failure := pool.Try(func() {
		group.Simulate(n, func(g *group.Group) {
			in, err := tensorio.LoadShare(paths, o, &shard.Plan{Group: g})
			if errors.Is(err, shard.ErrIdle) {
				return
			}
			in.Tensor = testkit.Must(distributed.Whole(testkit.Must(in, err).Tensor))
			if g.Rank() == 0 {
				whole = in
			}
		})
	})
	if failure != nil {
		return nil, failure
	}
	return whole, nil
}

func TestProcessesReadParquetPartsAsOneDoes(t *testing.T) {
	var grid, withTotals, pivot []sale
	for k := range 12 {
		grid = append(grid, sale{fmt.Sprint("s", k%3), fmt.Sprint("i", k/3), "", new(float64(k))})
		pivot = append(pivot, sale{[]string{fmt.Sprint("s", k), ""}[k%2], fmt.Sprint("i", k%2), "", new(1.0)})
	}
	for item := range 4 {
		withTotals = append(withTotals, sale{"Total", fmt.Sprint("i", item), "", new(float64(9*item + 3))})
	}
	withTotals = slices.Concat(grid, withTotals)
	lastTotal := append(slices.Clone(grid), sale{Amount: new(66.0)})
	blanks := slices.Concat(sales(30), make([]sale, 40), sales(9))
	badDate := append(sales(40), sale{"north", "item 1", "soon", new(1.0)})

	modes := []string{"shop", "item"}
	amounts := tensorio.Options{Modes: modes, Value: "amount", Absent: tensorio.AbsentMissing}
	latest := tensorio.Options{Modes: modes, Value: "amount", Absent: tensorio.AbsentZero, Repeats: tensor.Last}
	dropping := tensorio.Options{Modes: modes, Value: "amount", Totals: "drop"}
	for name, c := range map[string]struct {
		rows    []sale
		o       tensorio.Options
		refusal string
	}{
		"means":          {sales(90), amounts, ""},
		"the last value": {sales(90), latest, ""},
		"events":         {sales(90), tensorio.Options{Modes: []string{"shop", "item", "day:2d", "amount:2"}}, ""},
		"weekdays":       {sales(90), tensorio.Options{Modes: []string{"day:weekday", "shop"}}, ""},
		"blank rows":     {blanks, amounts, ""},
		"few rows":       {sales(3), amounts, ""},
		"every cell":     {grid, tensorio.Options{Modes: modes, Value: "amount"}, ""},
		"subtotals":      {withTotals, dropping, ""},
		"a last total":   {lastTotal, dropping, ""},
		"some cells":     {grid[1:], tensorio.Options{Modes: modes, Value: "amount"}, "it lists 11 of the 12 cells"},
		"totals as data": {withTotals, amounts, `the label "Total"`},
		"values counted": {grid, tensorio.Options{Modes: modes}, "no cell has two rows"},
		"a pivot table":  {pivot, amounts, "as in a pivot table"},
		"a bad date":     {badDate, tensorio.Options{Modes: []string{"day:1d", "shop"}}, "line 42"},
	} {
		t.Run(name, func(t *testing.T) {
			c.o.Threads = 1
			for _, parts := range []int{1, 5} {
				folder, paths := sparkFolder(t, c.rows, parts)
				want, err := tensorio.Load(folder, c.o)
				for n := 1; n <= 4; n++ {
					got, sharedErr := loadTogether(n, [][]string{{folder}, paths}[n%2], c.o)
					if c.refusal != "" {
						testkit.WantError(t, err, c.refusal)
						testkit.WantError(t, sharedErr, c.refusal)
						continue
					}
					testkit.NoError(t, errors.Join(err, sharedErr))
					sameInput(t, got, want, parts > 1 || n%2 == 0)
				}
			}
		})
	}
}

func sameInput(t *testing.T, got, want *tensorio.Input, sameWords bool) {
	t.Helper()
	contents := func(in *tensorio.Input) []any {
		cells := map[string]float64{}
		for index, v := range in.Tensor.All() {
			cells[fmt.Sprint(index)] = math.Round(1e9 * v)
		}
		all := []any{fmt.Sprintf("%T", in.Tensor), in.Tensor.Shape(), in.Tensor.Axes(), cells, in.Repeats, in.Warnings}
		if sameWords {
			all = append(all, in.Description)
		}
		return all
	}
	if diff := cmp.Diff(contents(want), contents(got), cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("one process (-) and several (+) differ:\n%s", diff)
	}
}
