package fitting

import (
	"math"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/option"
	"github.com/polyad-go/polyad/tensor"
)

// Each column holds a large mean plus 0, 0 and 1, so its first centred value is −1/3.
func TestLargeFloat32DataIsRoundedAfterCentringAndOnlyIfAllowed(t *testing.T) {
	const mean, columns = 1e6, streamSinglesFrom/3 + 1
	cells := make([]float32, 3*columns)
	for k := range cells {
		cells[k] = mean + float32(k/(2*columns))
	}
	x := testkit.Must(tensor.NewDenseOver([]int{3, columns}, tensor.Storage{Float32: cells}))
	for precision, within := range map[option.Precision]float64{option.AutoPrecision: 2e-8, option.Float64: 1e-9} {
		d := testkit.Must(prepare(nil, x, nil, model.Steps{Center: []int{0}}, precision))
		first := make([]float64, 1)
		d.Stored().Read(first, 0)
		if math.Abs(first[0]+1.0/3) > within {
			t.Errorf("with the precision %s, the first value is %v", precision, first[0])
		}
	}
}
