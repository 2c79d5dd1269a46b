package anomaly

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
)

func TestIdsThatBeginLikeADateAreNotTakenForTime(t *testing.T) {
	const size = 10
	m := testkit.Must(model.NewCP(nil, mat.NewDense(size, 1, nil), mat.NewDense(size, 1, nil)))
	for i := range size {
		m.Axes[0].Labels = append(m.Axes[0].Labels, fmt.Sprint(20200101+37*i))
		m.Axes[1].Labels = append(m.Axes[1].Labels, fmt.Sprintf("2020-03-%02d", i+1))
	}
	if got := timeMode(m); got != 1 {
		t.Errorf("the time mode is %d, want 1", got)
	}
}
