package tensorio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/tensorio"
)

func spellTriples(text string, o tensorio.Options) string {
	o.Stdin = strings.NewReader(text)
	in, err := tensorio.LoadTriples("-", o)
	if err != nil {
		return err.Error()
	}
	var lines []string
	axes := in.Tensor.Axes()
	for index, count := range in.Tensor.All() {
		lines = append(
			lines,
			fmt.Sprintf("%s|%s|%s|%g",
				axes[0].Label(index[0]), axes[1].Label(index[1]), axes[2].Label(index[2]), count),
		)
	}
	return strings.Join(lines, " ")
}

func TestTriplesAsPeopleSaveThem(t *testing.T) {
	const want = "007|knows|ann|1 ann|knows|bob|2"
	for text, modes := range map[string][]string{
		"ann\tknows\tbob\n007\tknows\tann\nann\tknows\tbob\n":                               nil,
		"ann knows bob\r\n\r\n007 knows ann\r\nann knows bob":                               nil,
		"Subject;Predicate;Object\nann;knows;bob\n007;knows;ann\nann;knows;bob\n":           nil,
		"My graph\n\nsource,target,type\nann,bob,knows\n007,ann,knows\nann,bob,knows\n":     nil,
		"ann,knows,bob,\n007,knows,ann,\nann,knows,bob,\n":                                  nil,
		"ann,knows,bob,2014-05-13\n007,knows,ann,2014-05-14\nann,knows,bob,2014-05-15\n":    {"1", "2", "3"},
		"head,relation,tail,note\nann,knows,bob,x\n007,knows,ann,y\nann,knows,bob,z\n":      {"1", "2", "3"},
		"year,who,whom,how\n2001,ann,bob,knows\n2002,007,ann,knows\n2003,ann,bob,knows\n\n": {"who", "how", "whom"},
	} {
		if got := spellTriples(text, tensorio.Options{Modes: modes}); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestTimesOfTriplesAreInOrder(t *testing.T) {
	const days = "[2013-12-31 2014-02-01 2014-10-13]"
	for text, want := range map[string]string{
		"a,r,b,2014-10-13\nb,r,c,2014-2-1\na,r,c,2013-12-31\nc,r,a,2014/02/01\n":  days,
		"a,r,b,13/10/2014\nb,r,c,01/02/2014\na,r,c,31/12/2013\n":                  days,
		"a;r;b;Oct 13, 2014\nb;r;c;Feb 1, 2014\na;r;c;Dec 31, 2013\n":             days,
		"a,r,b,20141013\nb,r,c,20140201\na,r,c,20131231\n":                        days,
		"when,head,relation,tail\n10/13/14,a,r,b\n2/1/14,b,r,c\n12/31/13,a,r,c\n": days,
		"a,r,b,2014-02-01T09:30:00\nb,r,c,2014-02-01\n":                           "[2014-02-01 2014-02-01 09:30:00]",
		"who,how,whom,year\na,r,b,1066\nb,r,c,\na,r,c,476\n":                      "[476 1066 NA]",
	} {
		in, err := tensorio.LoadTriples("-", tensorio.Options{Stdin: strings.NewReader(text)})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := fmt.Sprint(in.Tensor.Axes()[3].Labels); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestListedTriplesKeepTheirOrder(t *testing.T) {
	rows, err := tensorio.ListTriples("-", tensorio.Options{Stdin: strings.NewReader("z,r,b,7\na,s,b,5\nz,r,b,7\n")})
	if got := fmt.Sprint(rows); got != "[[z r b 7] [a s b 5] [z r b 7]]" {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestNamesOfTriplesStayAsTyped(t *testing.T) {
	in, err := tensorio.LoadTriples("-", tensorio.Options{Stdin: strings.NewReader("NA,borders,ZA\nBW,borders,za\n")})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(in.Tensor.Axes()[0].Labels,
		in.Warnings); got != `[BW NA ZA za] ["ZA" and "za" look alike, but are kept apart]` {
		t.Error(got)
	}
}

func TestDoubtfulTriplesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a,r,b,0.93\nb,r,c,0.5\n":                        `line 1 has "0.93" in column 4`,
		"a,r,b,1\nb,r,c,-1\n":                            `line 1 has "1" in column 4`,
		"head,relation,tail,weight\na,r,b,12\n":          `line 2 has "12" in column 4`,
		"a,r,b,2014-05-13,x\n":                           "`modes=1,2,3,4`",
		"a,r,b,03/04/2014\nb,r,c,04/05/2014\n":           "`date-order=dmy`",
		"a,r,b,2014-05-13\nb,r,c,soon\n":                 `"soon" is not a time`,
		"id,head,relation,tail\n1,a,r,b\n2,b,r,c\n":      "`modes=2,3,4`",
		strings.Repeat("a,r,b,\n", 300) + "a,r,b,2014\n": "line 301 has 4 columns",
		"a,r,b\nb,r,c\nc,r,\n":                           "triple 3 has no tail",
		"a,b\nb,c\n":                                     "it has 2 columns",
		"a,b,r\nb,c,r\nc,a,r\n":                          "`modes=1,3,2`",
		"drug,effect,gene\na,r,b\nb,r,c\nc,r,a\na,r,c\n": "`header=yes`",
	} {
		if got := spellTriples(text, tensorio.Options{}); !strings.Contains(got, want) {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
}
