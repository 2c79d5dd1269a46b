package tensor_test

import (
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func ExampleBuilder() {
	ratings := []struct {
		user, film string
		stars      float64
	}{{"ann", "Alien", 5}, {"bob", "Brazil", 3}, {"ann", "Brazil", 4}}
	b := tensor.NewBuilder("user", "film")
	for _, r := range ratings {
		if err := b.Add(r.stars, r.user, r.film); err != nil {
			log.Fatal(err)
		}
	}
	x, err := b.Observed() // the films not rated are missing, not zero
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Axes()[0].Labels, x.Axes()[1].Labels, x.At(0, 1), x.At(1, 0))
	// Output: [ann bob] [Alien Brazil] 4 NaN
}

func TestBuilderCombinesRepeatsAndCanGoOn(t *testing.T) {
	b := tensor.NewBuilder("from", "to")
	testkit.WantError(t, testkit.ErrorOf(b.Sparse()), "no records")
	testkit.NoError(t, b.SameLabels(0, 1))
	testkit.NoError(t, b.Add(1, "b", "7"))
	testkit.NoError(t, b.Add(2, "b", "7.0"))
	testkit.WantError(t, b.Add(1, "c"), "record 3 has 1 labels")
	testkit.WantError(t, b.Add(math.Inf(1), "c", "c"), "infinite")
	testkit.WantError(t, b.SameLabels(0, 1), "before the first record")
	counts := testkit.Must(b.Sparse())

	testkit.NoError(t, b.Add(5, "a", "b"))
	means := testkit.Must(b.Observed())
	if !slices.Equal(counts.Shape(), []int{2, 2}) || counts.At(0, 1) != 3 || counts.At(1, 0) != 0 {
		t.Errorf("the counts are %v", counts.Cells())
	}
	if !slices.Equal(means.Axes()[1].Labels, []string{"b", "7", "a"}) || means.At(0, 1) != 1.5 || means.At(2, 0) != 5 {
		t.Errorf("the means are %v, with the axes %v", means.Cells(), means.Axes())
	}
}
