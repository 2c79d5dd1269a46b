package recommend_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
)

func Example() {
	users, films := mat.NewDense(2, 2, []float64{1, 0, 0, 1}), mat.NewDense(3, 2, []float64{5, 1, 4, 2, 1, 5})
	m, err := model.NewCP(nil, users, films)
	if err != nil {
		log.Fatal(err)
	}
	m.Seen = [][]int32{{0}, {0}} // the first user has seen the first film
	list, err := recommend.Top(m, recommend.Query{Mode: 1, For: map[int]int{0: 0}})
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range list.Suggestions {
		fmt.Println("film", s.Index, "scores", s.Score)
	}
	// Output:
	// film 1 scores 4
	// film 2 scores 1
}
