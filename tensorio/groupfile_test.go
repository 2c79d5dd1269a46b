package tensorio_test

import (
	"math"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func TestGroupsAreMatchedByLabelOrElseInOrder(t *testing.T) {
	labelled := tensor.Axis{Labels: []string{"p", "q", "r"}}
	for _, c := range []struct {
		axis               tensor.Axis
		text, column, want string
	}{
		{labelled, "id,arm\nr,b\nz,a\np,a\nq,\n", ":arm", "a  b"},
		{labelled, "id,arm\nr,b\np,a\n", ":arm", "a  b"},
		{labelled, "id;pay\np;1.200\nq;950,5\nr;2.500\n", ":pay", "refused"},
		{labelled, "id\tpay\np\t1,200\nq\t950\nr\t2,500\n", ":pay", "refused"},
		{labelled, "sex,arm\nf,a\nf,a\nm,b\n", ":arm", "a a b"},
		{labelled, `"","arm"` + "\n\"1\",a\n\"2\",a\n\"3\",b\n", ":arm", "a a b"},
		{labelled, "treatment\na\nNA\na\n", "", "a NA a"},
		{labelled, "id;dose\r\nq;0,5\r\np;1,5\r\nr;2\r\n", ":dose", "1,5 0,5 2"},
		{tensor.Axis{}, "id,arm\nx,a\ny,a\nz,b\n", "", "a a b"},
		{tensor.Axis{}, "trial,arm\n3,b\n1,a\n2,a\n", ":arm", "a a b"},
		{labelled, ",id,arm\n0,x,a\n1,y,a\n2,z,b\n", ":arm", "refused"},
		{labelled, "id,arm\np,a\nq,a\nr,b\np,b\n", ":arm", "refused"},
		{tensor.Axis{}, "a\na\nb\nb\n", "", "refused"},
	} {
		column, err := tensorio.ReadGroups("-"+c.column, c.axis, 3, tensorio.Options{Stdin: strings.NewReader(c.text)})
		got := strings.Join(column.Text, " ")
		if err != nil {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%q gives %q (%v), not %q", c.text, got, err, c.want)
		}
	}
}

func TestAGroupFileTakesADecimalMarkAndWordsForNoValue(t *testing.T) {
	o := tensorio.Options{Decimal: "point", Missing: []float64{-9}, MissingText: []string{"n.d."}}
	o.Stdin = strings.NewReader("id\tpay\np\t1,200\nq\tn.d.\nr\t-9\ns\t950\n")
	column := testkit.Must(tensorio.ReadGroups("-:pay", tensor.Axis{}, 4, o))
	if got := strings.Join(column.Text, "|"); got != "1200|#N/A||950" {
		t.Errorf("the cells are %q", got)
	}
}

func TestKeysInAnotherLetterCaseAreNamed(t *testing.T) {
	axis := tensor.Axis{Labels: []string{"p", "q", "r"}}
	for _, text := range []string{"id,arm\nP,a\nQ,a\nR,b\n", "id,arm\nP,a\nq,a\nr,b\n"} {
		_, err := tensorio.ReadGroups("-:arm", axis, 3, tensorio.Options{Stdin: strings.NewReader(text)})
		testkit.WantError(t, err, `"P" and "p" look alike`)
	}
}

func TestAColumnInMemoryKeepsItsMissingValues(t *testing.T) {
	doses := &tensorio.Table{Columns: []tensorio.TableColumn{{Values: []float64{math.NaN(), 2, 3, math.NaN()}}}}
	column := testkit.Must(tensorio.ReadGroups("-", tensor.Axis{}, 4, tensorio.Options{Table: doses}))
	if got := strings.Join(column.Text, ","); got != ",2,3," {
		t.Errorf("the cells are %q", got)
	}
}
