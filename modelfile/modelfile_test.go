package modelfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/modelfile"
)

func Example() {
	m, err := model.NewCP(nil, mat.NewDense(2, 1, []float64{1, 2}), mat.NewDense(2, 1, []float64{3, 4}))
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := modelfile.Write(&file, m); err != nil {
		log.Fatal(err)
	}
	read, err := modelfile.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	x, err := read.Dense()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Values())
	// Output: [3 4 6 8]
}

func TestRecordsAreASecondStream(t *testing.T) {
	m := testkit.Must(model.NewCP(nil, mat.NewDense(2, 1, nil), mat.NewDense(3, 1, nil)))
	m.Seen = [][]int32{{0, 1}, {2, 0}}
	m.Records = map[string]*mat.Dense{"visits": mat.NewDense(1, 2, []float64{7, 8})}
	other := m.Clone()
	other.Seen = [][]int32{{0}, {2}}
	var file, own, foreign bytes.Buffer
	testkit.NoError(t, modelfile.Write(&file, m))
	testkit.NoError(t, modelfile.WriteRecords(&own, m))
	testkit.NoError(t, modelfile.WriteRecords(&foreign, other))

	read := testkit.Must(modelfile.Read(&file))
	testkit.WantError(t, modelfile.ReadRecords(&foreign, read), "another model")
	if read.Seen != nil || read.SeenCount() != 2 || !errors.Is(read.CheckRecords(), model.ErrNoRecords) {
		t.Errorf("without its records, the model is %+v", read)
	}
	testkit.NoError(t, modelfile.ReadRecords(&own, read))
	if !reflect.DeepEqual(read, m) {
		t.Errorf("got %+v, want %+v", read, m)
	}
}

func TestOtherStreamsAreRefused(t *testing.T) {
	for _, text := range []string{"", "a,b\n1,2\n", "PK\x03\x04"} {
		if _, err := modelfile.Read(strings.NewReader(text)); err == nil {
			t.Errorf("%q was read as a model", text)
		}
	}
}

func TestNoReaderOfTablesIsLinked(t *testing.T) {
	linked := string(testkit.Must(exec.Command(testkit.Program(t, "go"), "list", "-deps", ".").Output()))
	for _, word := range []string{"excelize", "parquet", "codec/table", "gonum.org/v1/plot"} {
		if strings.Contains(linked, word) {
			t.Errorf("the package links %s", word)
		}
	}
}
