package group

import (
	"slices"
	"testing"
)

// Process p touches the rows that are multiples of p + 1.
func TestOwnersSumAndLendTheRowsThatAreTouched(t *testing.T) {
	const processes, size, width = 4, 50, 3
	owners := make([]float64, size)
	Simulate(processes, func(g *Group) {
		var touched []int32
		var values []float64
		for row := 0; row < size; row += g.Rank() + 1 {
			touched = append(touched, int32(row))
			values = append(values, 1, float64(row), float64(g.Rank()))
		}
		rows, owned, err := g.Assign(touched, size)
		if err != nil {
			panic(err)
		}
		rows.owners.widest = 2 // so that a row takes two exchanges
		for _, row := range owned {
			owners[row]++
		}
		before := g.Sent()
		held := slices.Clone(rows.Sum(values, width))
		rows.Fetch(values, held, width)
		for k, row := range touched {
			want := make([]float64, width)
			for p := range processes {
				if int(row)%(p+1) == 0 {
					want = []float64{want[0] + 1, want[1] + float64(row), want[2] + float64(p)}
				}
			}
			if got := values[k*width:][:width]; !slices.Equal(got, want) {
				t.Errorf("process %d has %v for row %d, want %v", g.Rank(), got, row, want)
			}
		}
		sent, borrowed := float64(g.Sent()-before), float64(len(touched)-len(owned))
		if got, want := g.Total(sent), 2*8*width*g.Total(borrowed); got != want {
			t.Errorf("the processes sent %v bytes, want %v", got, want)
		}
	})
	if slices.Min(owners) != 1 || slices.Max(owners) != 1 {
		t.Errorf("the rows have %v owners, want one each", owners)
	}
}
