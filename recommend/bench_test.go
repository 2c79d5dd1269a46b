package recommend

import (
	"fmt"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

// The time of a list should be the same for a log of a hundred times the users and events.
func BenchmarkOneList(b *testing.B) {
	for _, events := range []int{100_000, 10_000_000} {
		m := labelledOfRank(32, events, events/100, 20_000)
		r := testkit.Must(New(m, Options{}))
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			users := m.Axes[0].Labels
			for k := 0; b.Loop(); k++ {
				testkit.Must(r.Recommend(Request{User: users[k*7919%len(users)]}))
			}
		})
	}
}
