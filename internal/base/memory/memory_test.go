package memory

import (
	"errors"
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
	if err := Check("a little", askEvery); err != nil {
		t.Error(err)
	}
	want := regexp.MustCompile(`^the tensor would need 8 EB of memory, but [\d.]+ [MGT]B is available$`)
	if err := Check("the tensor", 8e18); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestFormat(t *testing.T) {
	spellings := map[float64]string{0: "0 B", 999: "999 B", 999.9: "1 kB", 1.5e9: "1.5 GB", 2e24: "2e+06 EB"}
	for bytes, want := range spellings {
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

func TestSmallNeedsAreCheckedToo(t *testing.T) {
	little := func() float64 { return 1000 }
	if check("it", 2<<20, little) == nil {
		t.Error("two megabytes were granted")
	}
	var err error
	for range askEvery/2000 + 1 {
		err = errors.Join(err, check("it", 2000, little))
	}
	if err == nil {
		t.Error("many small needs were all granted")
	}
}

func TestAPileJoinsItsParts(t *testing.T) {
	for _, expected := range []int{0, 1000, 5 << 20} {
		p := NewPile[int32](expected)
		var want []int32
		for k := range int32(40) {
			filling := slices.Repeat([]int32{k}, int(k%3)<<16)
			part := p.Take(1 << 17)
			*part, want = append(*part, filling...), append(want, filling...)
		}
		if !slices.Equal(p.Join(), want) {
			t.Errorf("expecting %d, the elements differ", expected)
		}
	}
}
