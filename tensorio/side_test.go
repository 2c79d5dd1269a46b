package tensorio_test

import (
	"testing"

	"github.com/polyad-go/polyad/tensorio"
)

func TestSideMatricesTakeTheirEdgesFromTheModes(t *testing.T) {
	x := mustRead(t, saveTable(t, "x.csv", "a,b\n2,5\n4,6\n"), long("a,b", ""))
	for _, c := range []struct {
		text  string
		modes []int
		want  string
	}{
		{"a,f\n4,1\n2,3\n", []int{0}, "4,f=1 2,f=3"},
		{"0.5,1\n0.25,3\n", []int{0}, "1,1=0.5 1,2=1 2,1=0.25 2,2=3"},
		{"1001,1\n1002,3\n", []int{1}, "1,1=1001 1,2=1 2,1=1002 2,2=3"},
		{"a,5,6\n2,1,0\n4,0,3\n", []int{0, 1}, "2,5=1 2,6=0 4,5=0 4,6=3"},
	} {
		in, err := tensorio.ReadSide(saveTable(t, "side.csv", c.text), x, c.modes...)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := spellCells(in.Tensor); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}
