package memory

import (
	"regexp"
	"slices"
	"testing"
	"unsafe"
)

func TestMakeGivesAlignedZeros(t *testing.T) {
	for _, n := range []int{1, 7, 1000, hugeFrom} {
		s := Make[int32](n)
		if len(s) != n || cap(s) != n || slices.Max(s) != 0 || uintptr(unsafe.Pointer(&s[0]))%cacheLine != 0 {
			t.Errorf("Make(%d) has length %d and capacity %d at %p", n, len(s), cap(s), s)
		}
	}
}

func TestViewSharesMemory(t *testing.T) {
	s := []int64{0, 0}
	halves := View[int32](s)
	halves[2], halves[3] = -1, -1
	if len(halves) != 4 || len(Bytes(s)) != 16 || s[0] != 0 || s[1] != -1 {
		t.Errorf("%v viewed as %v", s, halves)
	}
}

func TestCheckGivesBothFigures(t *testing.T) {
	if err := Check("a little", checkFrom); err != nil {
		t.Error(err)
	}
	want := regexp.MustCompile(`^the tensor would need 8 EB of memory, but [\d.]+ [MGT]B is available$`)
	if err := Check("the tensor", 8e18); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestFormat(t *testing.T) {
	for bytes, want := range map[float64]string{0: "0 B", 999: "999 B", 999.9: "1 kB", 1.5e9: "1.5 GB", 2e24: "2e+06 EB"} {
		if got := Format(bytes); got != want {
			t.Errorf("Format(%g) = %q, want %q", bytes, got, want)
		}
	}
}

func TestGrowthIsRefusedOnceItCannotDouble(t *testing.T) {
	var g Growth
	if err := g.Add("it", 1<<20); err != nil {
		t.Error(err)
	}
	if g.Add("it", 1<<60) == nil {
		t.Error("an exabyte was granted")
	}
}
