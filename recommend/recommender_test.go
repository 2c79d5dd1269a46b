package recommend

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// labelled returns a random model with labels such as user0, which has seen some cells.
// Its items differ widely in size, as popular and rare ones do.
func labelled(cells int, shape ...int) *model.Model { return labelledOfRank(2, cells, shape...) }

func labelledOfRank(rank, cells int, shape ...int) *model.Model {
	rng := rand.New(rand.NewPCG(3, 0))
	m := randomOfRank(rank, shape...)
	m.Seen = make([][]int32, len(shape))
	for mode, size := range shape {
		m.Axes[mode].Name = []string{"user", "item", "day", "place"}[mode]
		for i := range size {
			m.Axes[mode].Labels = append(m.Axes[mode].Labels, fmt.Sprint(m.Axes[mode].Name, i))
		}
		for range cells {
			m.Seen[mode] = append(m.Seen[mode], rng.Int32N(int32(size)))
		}
	}
	for i := range shape[1] {
		floats.Scale(math.Exp(2*rng.NormFloat64()), m.Factors[1].RawRowView(i))
	}
	return m
}

func indices(list *List) (items []int) {
	for _, s := range list.Suggestions {
		items = append(items, s.Index)
	}
	return items
}

func TestAllListsAreThoseOfAFullSort(t *testing.T) {
	m := labelled(2000, 70, 500)
	m.Factors[1].SetRow(9, m.Factors[1].RawRowView(400)) // a tie
	m.Offsets[1][9] = m.Offsets[1][400]
	x := testkit.Must(m.Dense())
	r := testkit.Must(New(m, Options{}))
	for _, top := range []int{1, 7, 1000} {
		who := 0
		testkit.NoError(t, r.All(t.Context(), Request{Top: top, Except: []string{"item3"}}, func(list *List) error {
			scores := make([]float64, 500)
			for i := range scores {
				scores[i] = -x.At(who, i)
			}
			want := make([]int, 500)
			floats.ArgsortStable(scores, want)
			want = slices.DeleteFunc(want, func(i int) bool { return i == 3 || hasSeen(m, who, i) })
			want = want[:min(top, len(want))]
			one := testkit.Must(r.Recommend(Request{User: list.For, Top: top, Except: []string{"item3"}}))
			if !slices.Equal(indices(list), want) || !slices.Equal(indices(one), want) {
				t.Fatalf("%s gets %v, and alone %v; want %v", list.For, indices(list), indices(one), want)
			}
			testkit.Near(t, "the score", list.Suggestions[0].Score, x.At(who, want[0]), 1e-9)
			who++
			return nil
		}))
		if who != 70 {
			t.Errorf("there are %d lists", who)
		}
	}
}

func hasSeen(m *model.Model, who, item int) bool {
	for e, u := range m.Seen[0] {
		if int(u) == who && int(m.Seen[1][e]) == item {
			return true
		}
	}
	return false
}

func TestOnlyAllowedItemsAreListed(t *testing.T) {
	r := testkit.Must(New(labelled(10, 5, 30), Options{}))
	request := Request{
		User: "USER1", IncludeSeen: true,
		Only: []string{"item4", "item7", "item9", "item4", "sold"}, Except: []string{"item7"},
	}
	list := testkit.Must(r.Recommend(request))
	if got := slices.Sorted(slices.Values(indices(list))); !slices.Equal(got, []int{4, 9}) || len(list.Unknown) != 1 {
		t.Errorf("got %+v", list)
	}
	if list := testkit.Must(r.Recommend(Request{User: "user1", Only: []string{}})); len(list.Suggestions) != 0 {
		t.Errorf("with nothing allowed, got %+v", list)
	}
	_, err := r.Recommend(Request{User: "nobody"})
	if _, unknown := errors.AsType[*model.UnknownLabelError](err); !unknown {
		t.Errorf("an unknown user gives %v", err)
	}
}

func TestConcurrentRequestsGetTheAnswersOfSerialOnes(t *testing.T) {
	m := labelled(300, 20, 200, 3, 4)
	ask := func(r *Recommender, k int) []*List {
		user := fmt.Sprint("user", k)
		return []*List{
			testkit.Must(r.Recommend(Request{User: user, Context: map[string]string{"day": fmt.Sprint("day", k%3)}})),
			testkit.Must(r.Recommend(Request{User: user, Rated: map[string]float64{"item5": 4}})),
			testkit.Must(r.Similar(fmt.Sprint("item", k), Request{})),
		}
	}
	shared := testkit.Must(New(m, Options{}))
	var group sync.WaitGroup
	for k := range 20 {
		group.Go(func() {
			if !reflect.DeepEqual(ask(shared, k), ask(testkit.Must(New(m, Options{})), k)) {
				t.Errorf("the lists of user %d differ", k)
			}
		})
	}
	group.Wait()
}

func TestDeferredRecordsGiveTheSameLists(t *testing.T) {
	m := labelled(70_000, 900, 300, 3, 50)
	for e := range m.Seen[3] {
		m.Seen[3][e] = m.Seen[3][e]/3*3 + m.Seen[2][e]%2 // not all contexts occur
	}
	path := filepath.Join(t.TempDir(), "m.npz")
	testkit.NoError(t, tensorio.WriteModel(path, m))
	deferred := testkit.Must(tensorio.Load(path, tensorio.Options{DeferRecords: true})).Model
	if deferred.Seen != nil {
		t.Fatal("the records were read")
	}
	for _, c := range []struct {
		options Options
		request Request
	}{
		{Options{}, Request{User: "user0"}},
		{Options{}, Request{User: "user899", Context: map[string]string{"day": "day1"}}},
		{Options{}, Request{}},
		{Options{Item: "user"}, Request{Context: map[string]string{"item": "item7"}}},
	} {
		got := testkit.Must(testkit.Must(New(deferred, c.options)).Recommend(c.request))
		want := testkit.Must(testkit.Must(New(m, c.options)).Recommend(c.request))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: got %+v, want %+v", c, got, want)
		}
	}

	// One user's list reads none of the cells themselves, so it cannot notice this damage.
	file := testkit.Must(os.ReadFile(tensorio.RecordsPath(path)))
	clear(file[1000:2000])
	testkit.NoError(t, os.WriteFile(tensorio.RecordsPath(path), file, 0o600))
	r := testkit.Must(New(deferred, Options{}))
	if _, err := r.Recommend(Request{User: "user0"}); err != nil {
		t.Errorf("one list gives %v", err)
	}
	if r.All(t.Context(), Request{}, func(*List) error { return nil }) == nil {
		t.Error("all lists were made from damaged records")
	}
}

func TestContextsAreNotAveragedBlindly(t *testing.T) {
	m := labelled(5, 4, 6, 3, 3)
	m.Seen = nil
	request := Request{User: "user0", IncludeSeen: true}
	if list := testkit.Must(testkit.Must(New(m, Options{})).Recommend(request)); !list.ContextsAssumed {
		t.Errorf("a model that never had records gives %+v", list)
	}
	m.Detached = &model.Detached{Names: []string{"seen1"}}
	r := testkit.Must(New(m, Options{}))
	if _, err := r.Recommend(request); !errors.Is(err, model.ErrNoRecords) {
		t.Errorf("a model without its records gives %v", err)
	}
	request.Context = map[string]string{"day": "day0", "place": "place2"}
	if _, err := r.Recommend(request); err != nil {
		t.Errorf("with every context given, got %v", err)
	}
}

func TestSimilarItemsAreNearInTheSVDOfTheModel(t *testing.T) {
	m := labelled(1, 8, 12)
	m.Mean, m.Offsets = 0, nil
	u, values := new(mat.Dense), make([]float64, 8)
	var svd mat.SVD
	svd.Factorize(mat.NewDense(8, 12, testkit.Must(m.Dense()).Values()).T(), mat.SVDThin)
	svd.UTo(u)
	svd.Values(values)
	point := func(i int) []float64 {
		return []float64{u.At(i, 0) * math.Sqrt(values[0]), u.At(i, 1) * math.Sqrt(values[1])}
	}
	list := testkit.Must(testkit.Must(New(m, Options{})).Similar("item2", Request{Top: 20}))
	if len(list.Suggestions) != 11 {
		t.Fatalf("got %+v", list)
	}
	for _, s := range list.Suggestions {
		a, b := point(2), point(s.Index)
		testkit.Near(t, s.Label, s.Score, floats.Dot(a, b)/floats.Norm(a, 2)/floats.Norm(b, 2), 1e-9)
	}
}

func TestRepeatedRowsOfUnknownLabelsCountOnce(t *testing.T) {
	m := labelled(1, 3, 6, 2)
	m.ZerosKnown = true
	m.Seen = [][]int32{{2}, {5}, {0}}
	evaluate := func(rows string, inContext bool) Metrics {
		path := filepath.Join(t.TempDir(), "test.csv")
		testkit.NoError(t, os.WriteFile(path, []byte("user,item,day\n"+rows), 0o600))
		file := testkit.Must(tensorio.ReadCells(path, tensorio.Options{Like: m}))
		test := Test{Cells: file.Cells, Keys: file.Keys, InContext: inContext}
		return testkit.Must(testkit.Must(New(m, Options{})).Evaluate(t.Context(), test))
	}
	const rows = "user0,item1,day0\nuser0,new,day0\nuser0,newer,day0\nguest,item5,day0\nguest,item0,day1\n"
	for _, inContext := range []bool{false, true} {
		once, twice := evaluate(rows, inContext), evaluate(rows+rows, inContext)
		if once != twice || once.Users != 2 || once.Count != 5 || once.Unseen != 4 {
			t.Errorf("got %+v, and with each row twice %+v", once, twice)
		}
	}
}

func TestEachRowIsRankedInItsOwnContext(t *testing.T) {
	identity := mat.NewDense(2, 2, []float64{1, 0, 0, 1})
	items := mat.NewDense(3, 2, []float64{3, 0, 0, 2, 1, 1})
	m := testkit.Must(model.NewCP(nil, mat.NewDense(2, 2, []float64{1, 1, 1, 1}), items, identity))
	m.Seen, m.ZerosKnown = [][]int32{{1, 1}, {2, 2}, {0, 1}}, true
	// Item 1 is first in context 1, and last in context 0.
	cells := tensor.Cells{Index: [][]int32{{0, 0, 0}, {1, 1, 1}, {1, 0, 1}}}
	got := testkit.Must(testkit.Must(New(m, Options{})).Evaluate(t.Context(), Test{Cells: cells, InContext: true}))
	testkit.Near(t, "the NDCG", got.NDCG, (1+0.5)/2, 1e-15)
	if got.Count != 2 || got.Users != 1 {
		t.Errorf("got %+v", got)
	}
}
