package tensorio_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/polyad-go/polyad/tensorio"
)

func ExampleLoad() {
	cells := strings.NewReader("1 1 1 3\n2 2 2 4\n")
	in, err := tensorio.Load("-", tensorio.Options{Stdin: cells, Absent: tensorio.AbsentMissing})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.Tensor.Shape(), in.Tensor.Missing(), in.Tensor.Norm())
	// Output: [2 2 2] 6 5
}
