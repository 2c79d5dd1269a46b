package cp_test

import (
	"encoding/csv"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

func TestScoresFollowConcentrationsWithScatterMissing(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "dorrit/dorrit_trimmed.npy"), tensorio.Options{}))
	scores := fit(t, x, 4, cp.Options{Constraint: cp.NonNegative}).Model.Factors[0]
	file := testkit.Must(os.Open(testkit.Data(t, "dorrit/concentrations.csv")))
	defer file.Close()
	rows := testkit.Must(csv.NewReader(file).ReadAll())
	for compound := 1; compound <= 4; compound++ {
		var amounts []float64
		for _, row := range rows[1:] {
			if row[5] == "1" {
				amounts = append(amounts, testkit.Must(strconv.ParseFloat(row[compound], 64)))
			}
		}
		best := 0.0
		for r := range 4 {
			best = max(best, stat.Correlation(amounts, mat.Col(nil, r, scores), nil))
		}
		t.Logf("%s: %.4f", rows[0][compound], best)
		testkit.Near(t, "the correlation with "+rows[0][compound], best, 1, 0.04)
	}
}
