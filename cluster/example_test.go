package cluster_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/model"
)

func Example() {
	people := mat.NewDense(5, 2, []float64{9, 1, 0, 4, 2, 0, 1, 7, 3, 3})
	topics := mat.NewDense(3, 2, []float64{1, 0, 1, 1, 0, 1})
	m, err := model.NewNMF(nil, people, topics)
	if err != nil {
		log.Fatal(err)
	}
	result, err := cluster.Mode(context.Background(), m, 0, cluster.Options{Groups: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Options.Linkage, result.Groups)
	// Output: ward [0 1 0 1 2]
}
