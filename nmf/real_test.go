package nmf_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

// Brunet et al. (2004) separate the two leukaemias at rank 2.
func TestLeukaemiasAreSeparated(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "all-aml/all_aml.csv"), tensorio.Options{}))
	text := testkit.Must(os.ReadFile(testkit.Data(t, "all-aml/labels.csv")))
	labels := testkit.Must(csv.NewReader(strings.NewReader(string(text))).ReadAll())[1:]
	for _, init := range []cp.Init{cp.Random, cp.SVD} {
		r, errors := fit(t, x, 2, cp.Options{Init: init}), 0
		for i, group := range testkit.Must(cluster.Mode(t.Context(), r.Model, 1, cluster.Options{})).Groups {
			if (group == 1) != (labels[i][1] == "AML") {
				errors++
			}
		}
		if errors > 2 || math.Abs(r.Error-0.55637) > 1e-5 {
			t.Errorf("%s start: %d samples misplaced, error %g", init, errors, r.Error)
		}
	}
}

// Each of the five sections of the news should have a topic of its own.
func TestNewsTopicsAreTheSections(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "bbc-news/bbc.mtx"), tensorio.Options{}))
	terms := strings.Fields(string(testkit.Must(os.ReadFile(testkit.Data(t, "bbc-news/bbc.terms")))))
	r := fit(t, x, 5, cp.Options{Loss: cp.Poisson, Init: cp.SVD, Tol: 1e-4})
	topics := map[int]string{}
	for _, word := range []string{"market", "film", "labour", "match", "technolog"} {
		topics[floats.MaxIdx(r.W.RawRowView(slices.Index(terms, word)))] = word
	}
	if len(topics) != 5 {
		t.Errorf("the words fall into the topics %v", topics)
	}
}
