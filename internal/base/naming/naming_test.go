package naming

import (
	"strconv"
	"testing"
)

func TestSpellingsOfOneLabelShareAKey(t *testing.T) {
	for label, want := range map[string]string{
		"7.0": "7", "-7.00": "-7", "7,0": "7", "007": "007", "7.000": "7.000", "1.10": "1.10", "v1.0": "v1.0",
		".0": ".0", "1.2.0": "1.2.0", "e\u0301": "é", "2020-04-23 00:00:00": "2020-04-23",
	} {
		if got := Key(label); got != want {
			t.Errorf("%q has the key %q, want %q", label, got, want)
		}
	}
}

func TestLookalikes(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Main", "main"}: true, {"main", "MAIN"}: true, {"7", "007"}: true, {"1.10", "1.1"}: true,
		{"LAX", "ＬＡＸ"}: true, {"Inc", "Inc."}: true,
		{"Main", "Main"}: false, {"7", "7.0"}: false, {"7", "70"}: false, {"0", ""}: false,
	} {
		if got := Lookalikes(pair[:1], pair[1:]); (got != "") != want {
			t.Errorf("%q: got %q", pair, got)
		}
	}
}

func TestAmongManyKeysOnlyZerosLookAlike(t *testing.T) {
	keys := []string{"aB", "Ab"}
	for i := range maxTyped {
		keys = append(keys, strconv.Itoa(i))
	}
	if got := Lookalikes(keys); got != "" {
		t.Error(got)
	}
	if got := Lookalikes(keys, []string{"007"}); got != `"007" and "7" look alike, but are kept apart` {
		t.Errorf("got %q", got)
	}
}
