package group

import "testing"

func TestIdleCPUsAreThoseThatNoProcessOfAHostMayUse(t *testing.T) {
	four := []int{0, 1, 2, 3}
	for name, c := range map[string]struct {
		placements []placement
		host       string
		used       int
	}{
		"unbound":         {[]placement{{"a", four, four}, {"a", four, four}}, "", 0},
		"a socket each":   {[]placement{{"a", four[:2], four}, {"a", four[2:], four}}, "", 0},
		"a core each":     {[]placement{{"a", four[:1], four}, {"a", four[1:2], four}}, "a", 2},
		"one on a host":   {[]placement{{"a", four, four}, {"b", four[:1], four}}, "b", 1},
		"a bound mpiexec": {[]placement{{"a", four[:1], four[:1]}}, "", 0},
		"unknown":         {[]placement{{Host: "a"}}, "", 0},
	} {
		if host, used, _ := idleHost(c.placements); host != c.host || used != c.used {
			t.Errorf("%s: got %d CPUs of %q, want %d of %q", name, used, host, c.used, c.host)
		}
	}
}
