package polyad_test

import (
	"testing"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestOneComponentSeparatesTheDeliveryModes(t *testing.T) {
	request := &polyad.CP{Data: polyad.File(testkit.Data(t, "shao-microbiome/shao_clr.npy")), Rank: 3}
	request.Center = []polyad.Mode{"1"}
	request.Scale = []polyad.Mode{"2"}
	request.Group = []string{"1=" + testkit.Data(t, "shao-microbiome/shao_subjects.csv") + ":Delivery_mode"}
	request.Bootstrap = new(8)
	result := testkit.Must(polyad.Run(t.Context(), request))

	relation := result.Relations[0]
	effect := relation.Effects[relation.Strongest(1)[0]]
	testkit.Near(t, "the AUC", effect.Size, 0.84, 0.01)
	testkit.Near(t, "p", effect.P, 0.0001, 1e-12)
	if low, _ := result.Model.Bands.Of(1); low == nil {
		t.Error("the taxa have no bands")
	}
}
