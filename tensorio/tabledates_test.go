package tensorio_test

import (
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

func TestDatesWithNoBinAreInTheOrderOfTime(t *testing.T) {
	for _, c := range []struct{ dates, order, want, warning string }{
		{"1/2/11 1/13/11 12/30/10", "", "12/30/10 1/2/11 1/13/11", ""},
		{"2/1/11 NA 10/1/11 1/1/12", "", "2/1/11 10/1/11 1/1/12 NA", ""},
		{"1-Apr-2020 1-Feb-2020 1-Mar-2020", "", "1-Feb-2020 1-Mar-2020 1-Apr-2020", ""},
		{"1/2/11 2/1/11", "", "1/2/11 2/1/11", "could have the day or the month first"},
		{"1/2/11 2/1/11", "dmy", "2011-01-02 2011-02-01", ""},
		{"1.2.11 1.2.x 1.10.11", "", "1.10.11 1.2.11 1.2.x", ""},
	} {
		text := "day,n\n" + strings.ReplaceAll(c.dates, " ", ",1\n") + ",1\n"
		o := tensorio.Options{Modes: []string{"day"}, Value: "n", DateOrder: c.order, Stdin: strings.NewReader(text)}
		in := testkit.Must(tensorio.Load("-", o))
		if got := strings.Join(in.Tensor.Axes()[0].Labels, " "); got != c.want {
			t.Errorf("%s gives %s", c.dates, got)
		}
		warnings := strings.Join(in.Warnings, "; ")
		if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s warns %q", c.dates, warnings)
		}
	}
}
