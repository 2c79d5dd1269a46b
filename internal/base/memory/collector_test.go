package memory

import "testing"

func TestGarbageIsAllowedByTheCostOfCollecting(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		name          string
		live, scanned uint64
		want          int
	}{
		{"before any collection", 0, 0, 200},
		{"a small array", 16 * mb, mb, 50},
		{"a large array", 8000 * mb, mb, 3},
		{"many labels", 400 * mb, 200 * mb, 100},
	} {
		if got := garbagePercent(c.live, c.scanned); got != c.want {
			t.Errorf("%s: got %d%%, want %d%%", c.name, got, c.want)
		}
	}
}
