package memory

import "testing"

func TestGarbageIsAllowedByTheCostOfCollecting(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		name                 string
		live, scanned, freed uint64
		want                 int
	}{
		{"before any collection", 0, 0, 0, 200},
		{"a small array", 16 * mb, mb, 0, 50},
		{"a large array", 8000 * mb, mb, 0, 3},
		{"a large array and much garbage", 8000 * mb, mb, 12800 * mb, 10},
		{"a large array and endless garbage", 8000 * mb, mb, 1e6 * mb, 25},
		{"many labels", 400 * mb, 200 * mb, 0, 100},
	} {
		if got := garbagePercent(c.live, c.scanned, c.freed); got != c.want {
			t.Errorf("%s: got %d%%, want %d%%", c.name, got, c.want)
		}
	}
}
