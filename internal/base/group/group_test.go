package group_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/pool"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !cmp.Equal(got, want) {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}

func TestEveryProcessGetsTheReductions(t *testing.T) {
	group.Simulate(3, func(g *group.Group) {
		r := float64(g.Rank())
		check(t, "the sum", g.Sum([]float64{r, 1}), []float64{3, 3})
		check(t, "the maximum", g.Max([]float64{r, -1 - r}), []float64{2, -1})
		check(t, "the count of bytes", g.Reduced(), 32)
		check(t, "the total", g.Total(r*r), 5)
		check(t, "each number", g.Each(10+r), []float64{10, 11, 12})
		check(t, "the norm", g.Norm(0x1p1000*[]float64{3, 0, -4}[g.Rank()]), 5*0x1p1000)
		check(t, "one yes", g.Any(r == 2), true)
		check(t, "no yes", g.Any(false), false)
	})
}

func TestANilGroupIsOneProcess(t *testing.T) {
	var g *group.Group
	check(t, "the place", []int{g.Rank(), g.Size()}, []int{0, 1})
	check(t, "the sum", g.Sum([]float64{1, 2}), []float64{1, 2})
	check(t, "the norm", g.Norm(-3), 3)
	check(t, "a yes", g.Any(true), true)
}

func TestTheFirstProcessesGoOnAlone(t *testing.T) {
	group.Simulate(4, func(g *group.Group) {
		first, member := g.First(3)
		check(t, "membership", member, g.Rank() < 3)
		if member {
			check(t, "their ranks", first.Each(float64(first.Rank())), []float64{0, 1, 2})
		}
	})
}

func TestItemsArriveInTheOrderOfTheirSenders(t *testing.T) {
	message := func(from, to int) []float64 { return slices.Repeat([]float64{float64(10*from+to) / 3}, (from+2*to)%3) }
	group.Simulate(3, func(g *group.Group) {
		var sent, want []float64
		var counts []int
		for other := range 3 {
			sent = append(sent, message(g.Rank(), other)...)
			counts = append(counts, len(message(g.Rank(), other)))
			want = append(want, message(other, g.Rank())...)
		}
		route, err := g.NewRoute(counts)
		check(t, "the error", err, nil)
		check(t, "what arrives", group.Exchange(route, sent), want)
	})
}

func TestOnlyTheCutModesRowsAreShared(t *testing.T) {
	group.Simulate(2, func(g *group.Group) {
		split := &group.Split{Group: g, Shape: []int{5, 3}, Mode: 1, First: 2 * g.Rank()}
		check(t, "the sharers of rows", []int{split.OverRows(0).Size(), split.OverRows(1).Size()}, []int{1, 2})
		check(t, "the sharers of a slice", []int{split.OverData(0).Size(), split.OverData(1).Size()}, []int{2, 1})
	})
}

func TestOneMembersPanicEndsThemAll(t *testing.T) {
	failure := pool.Try(func() {
		group.Simulate(3, func(g *group.Group) {
			if g.Rank() == 1 {
				panic(io.EOF)
			}
			g.Total(1)
		})
	})
	if failure == nil || !errors.Is(failure, io.EOF) {
		t.Errorf("got %v, want the member's panic", failure)
	}
}

func TestTheLauncherSaysHowManyProcessesThereAre(t *testing.T) {
	for variables, want := range map[string]string{
		"PMI_SIZE=1 OMPI_COMM_WORLD_SIZE=4":       "4 true",
		"PMI_SIZE=4 POLYAD_MPI=off":               "1 true",
		"PMI_PORT=set PMI_ID=0 MPI_LOCALNRANKS=2": "2 false",
		"PMI_PORT=set PMI_ID=5 MPI_LOCALNRANKS=1": "6 false",
		"PMI_PORT=set PMI_ID=0 MPI_LOCALNRANKS=1": "1 false",
		"PMI_PORT=set PMI_ID=1 POLYAD_MPI=off":    "1 true",
		"PMI_SIZE=8 PMI_RANK=0 MPI_LOCALNRANKS=2": "8 true",
	} {
		t.Run(variables, func(t *testing.T) {
			t.Setenv("POLYAD_MPI", "")
			for setting := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			check(t, "the number, and whether it is exact,", fmt.Sprint(group.Launched()), want)
		})
	}
}

func TestValuesAreMergedInTheOrderOfTheProcesses(t *testing.T) {
	for n := 1; n <= 7; n++ {
		group.Simulate(n, func(g *group.Group) {
			joined := group.Merge(g, fmt.Sprint(g.Rank()), func(a, b string) string { return a + b })
			check(t, "the text", joined, "0123456"[:n])
			check(t, "the empty texts", group.Gather(g, ""), make([]string, n))
		})
	}
}
