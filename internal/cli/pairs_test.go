package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// A setting is a fitting flag with a value, after any flags that it needs.
type setting struct {
	words string
	// steers says that the setting need not change the result, only be recorded.
	steers bool
	holds  func(*model.Model) bool
}

var settings = []setting{
	{words: "--nonneg", steers: true, holds: nonnegative},
	{words: "--constraint=1=unimodal", steers: true, holds: unimodal},
	{words: "--constraint=1=orthogonal", holds: orthogonal},
	{words: "--constraint=1=simplex", holds: nonnegative},
	{words: "--constraint=1=smooth --smoothness=0.3"},
	{words: "--l1=0.02"}, {words: "--l2=0.07"},
	{words: "--loss=poisson"}, {words: "--loss=huber:0.5"},
	{words: "--offsets", steers: true, holds: func(m *model.Model) bool { return m.Offsets != nil }},
	{words: "--offsets=false", steers: true, holds: func(m *model.Model) bool { return m.Offsets == nil }},
	{words: "--symmetric=1,2"},
	{words: "--weights=weights.tns"}, {words: "--zero-weight=0.4"},
	{words: "--side=1=side.csv"}, {words: "--similar=1=similar.csv"},
	{words: "--test=test.tns"},
	{words: "--transform=sqrt"}, {words: "--center=2"}, {words: "--scale=2"},
	{words: "--normalise=2"},
	{words: "--clr=1"}, // along mode 2, it would leave --center nothing to do
	{words: "--init=svd", steers: true}, {words: "--init=start.npz --fix=2"},
	{words: "--init=start.npz --fix=2 --free=1 --all-references", steers: true},
	{words: "--init=start.npz --fix=3"},
	{words: "--order=ORDER", steers: true},
	{words: "--method=sgd --step=0.011"}, {words: "--method=adam --batch=7"}, {words: "--method=gibbs --draws=3"},
	{words: "--starts=2", steers: true}, {words: "--seed=5", steers: true}, {words: "--threads=2", steers: true},
	{words: "--tol=0.01", steers: true}, {words: "--max-iter=2", steers: true},
	{words: "--precision=32", steers: true},
	{words: "--target-error=0.9", steers: true}, {words: "--target-objective=1e9", steers: true},
	{words: "--error=0.3"}, {words: "--adaptive"}, {words: "--consensus=1"}, {words: "--samples=2", steers: true},
	{words: "--bootstrap=2"}, {words: "--model=parafac2"},
}

// A subject is a command, with the flags that keep its runs short.
type subject struct {
	command, brief string
	// methods lists those to try, besides the ones that settings gives with their own flags.
	methods string
	shape   []int
}

var cpMethods = strings.NewReplacer("[", "", "]", "", "auto", "", "sgd", "", "adam", "", "gibbs", "").
	Replace(fmt.Sprint(cp.Methods()))

var subjects = []subject{
	{"cp", "--rank=2 --max-iter=4 --starts=1", cpMethods, []int{5, 5, 3}},
	{"nmf", "--rank=2 --max-iter=4 --starts=1", cpMethods, []int{5, 5}},
	{"tucker", "--rank=2 --max-iter=4 --starts=1", "hooi hosvd st-hosvd als", []int{5, 5, 3}},
	{"complete", "--rank=2 --max-iter=4 --starts=1", cpMethods, []int{5, 5, 3}},
	{"parafac2", "--rank=2 --max-iter=4 --starts=1", "", []int{5, 5, 3}},
	{"rank", "--ranks=2 --max-iter=4 --starts=1", "als", []int{5, 5, 3}},
}

var everyKind = flag.Bool(
	"every-kind", os.Getenv("CI") != "", "try each pair of flags on all three kinds of data, not on one in turn",
)

// TestEveryPairOfFittingFlags checks that two flags work together, or that one
// is refused by name.
func TestEveryPairOfFittingFlags(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(2000)) // thousands of short runs
	for _, s := range subjects {
		for kind, data := range []string{"x.npy", "x.tns --absent=zero", "x.tns --absent=missing"} {
			t.Run(s.command+" "+data, func(t *testing.T) {
				s.writeInputs(t)
				all := s.settings(t)
				alone := make([]trial, len(all))
				for i, a := range all {
					alone[i] = s.try(t, data, a)
					for j, b := range all[:i] {
						shared := slices.ContainsFunc(
							flagsOf(a.words), func(name string) bool { return slices.Contains(flagsOf(b.words), name) },
						)
						if shared || (i+j)%3 != kind && !*everyKind {
							continue
						}
						both := s.try(t, data, a, b)
						both.heeds(t, a, alone[j])
						both.heeds(t, b, alone[i])
					}
				}
			})
		}
	}
}

func flagsOf(words string) (names []string) {
	for word := range strings.FieldsSeq(words) {
		name, _, _ := strings.Cut(word, "=")
		names = append(names, name)
	}
	return names
}

// settings returns those that the command has, which must cover its flags.
func (s subject) settings(t *testing.T) (all []setting) {
	cmd, _, _ := rootCommand(new(terminal), polyad.Commands()...).Find([]string{s.command})
	covered := flagsOf(s.brief)
	for _, a := range settings {
		names := flagsOf(a.words)
		if !slices.ContainsFunc(names, func(name string) bool { return cmd.Flag(name[2:]) == nil }) {
			a.words = strings.Replace(a.words, "ORDER", "3,2,1"[6-2*len(s.shape):], 1)
			all, covered = append(all, a), append(covered, names...)
		}
	}
	for method := range strings.FieldsSeq(s.methods) {
		all = append(all, setting{words: "--method=" + method, steers: true})
	}
	if s.command == "complete" && !*everyKind { // tuning a stochastic method takes many epochs
		all = slices.DeleteFunc(all, func(a setting) bool {
			return strings.Contains(a.words, "--step") || strings.Contains(a.words, "--batch")
		})
	}
	flagsIn(cmd, polyad.GroupFitting).VisitAll(func(f *pflag.Flag) {
		if f.Name != "init" && !slices.Contains(covered, "--"+f.Name) {
			t.Errorf("--%s needs a line in settings", f.Name)
		}
	})
	return all
}

// writeInputs makes counts with zeros and gaps, and the files that go with them.
func (s subject) writeInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{
		"side.csv":    "1,0\n0,2\n1,1\n3,0\n0,1\n",
		"similar.csv": "0,1,0,0,0\n1,0,0,0,0\n0,0,0,1,1\n0,0,1,0,0\n0,0,1,0,0\n",
	}
	for cell := range 25 * (2*len(s.shape) - 3) {
		i, j, k := cell%5+1, cell/5%5+1, cell/25+1
		index := fmt.Sprintf("%d %d %d ", i, j, k)[:2*len(s.shape)]
		if (i+j+k)%7 != 0 {
			files["x.tns"] += fmt.Sprint(index, (i*j+k*(i+j)*(i+j))%11, "\n")
		}
		if cell%11 == 1 {
			files["test.tns"] += index + "4\n"
		}
		files["weights.tns"] += fmt.Sprint(index, 1+(i+j+k)%3, "\n")
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	start := map[string]string{"nmf": "nmf x.npy", "tucker": "tucker x.npy --nonneg"}[s.command]
	if start == "" {
		start = "cp x.npy --nonneg"
	}
	for _, line := range []string{"convert x.tns x.npy", start + " --rank 2 --max-iter 3 -o start.npz"} {
		if status, _, message := inProcess(t, strings.Fields(line)...); status != exitDone {
			t.Fatal(message)
		}
	}
}

func inProcess(t *testing.T, args ...string) (status int, stdout, message string) {
	defer func() {
		if problem := recover(); problem != nil {
			status, message = -1, fmt.Sprint("panic: ", problem)
		}
	}()
	var out, notes strings.Builder
	s := &terminal{stdout: &out, stderr: &notes}
	// Making only one command spares each run the making of all the others.
	isOther := func(command polyad.Command) bool { return command.Name != args[0] }
	root := rootCommand(s, slices.DeleteFunc(polyad.Commands(), isOther)...)
	root.SetArgs(args)
	status, message = s.outcome(root.ExecuteContextC(t.Context()))
	return status, out.String(), message
}

// A trial is what a command line gave. Its result is empty if it was refused.
type trial struct{ line, result, record string }

func (s subject) try(t *testing.T, data string, chosen ...setting) trial {
	var words string
	for _, a := range chosen {
		words += " " + a.words
	}
	line := s.command + " " + data + words
	args := strings.Fields(line + " --json")
	if s.command != "rank" {
		args = append(args, "-o", "m.npz")
	}
	brief := slices.DeleteFunc(
		strings.Fields(s.brief+" --threads=1"),
		func(word string) bool { return strings.Contains(words, flagsOf(word)[0]) },
	)
	for {
		status, stdout, message := inProcess(t, slices.Concat(args, brief)...)
		blame := strings.ReplaceAll(message, "--rank auto", "") // advice, and no fault of the rank that is given
		named := func(word string) bool { return strings.Contains(blame, flagsOf(word)[0]) }
		switch k := slices.IndexFunc(brief, named); {
		case status == exitDone:
			return inspect(t, line, stdout, chosen)
		case status == exitUsage && k >= 0:
			brief = slices.Delete(brief, k, k+1)
			continue
		case status != exitUsage || !slices.ContainsFunc(strings.Fields(words), named):
			t.Errorf("%s: exit status %d: %s", line, status, strings.TrimSpace(message))
		}
		return trial{}
	}
}

func inspect(t *testing.T, line, stdout string, chosen []setting) trial {
	var result map[string]any
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	delete(result, "seconds")
	done := trial{line: line, result: withoutNoise(fmt.Sprint(result))}
	if result["model"] == nil {
		if result["ranks"].([]any)[0].(map[string]any)["fit"] == nil {
			t.Errorf("%s: the fit is not finite", line)
		}
		return done
	}
	if result["error"] == nil || result["objective"] == nil {
		t.Errorf("%s: the error or objective is not finite", line)
	}
	m, err := tensorio.ReadModel("m.npz") // which refuses numbers that are not finite
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	for _, a := range chosen {
		if a.holds != nil && !a.holds(m) && !vanishes(m) {
			t.Errorf("%s: %s does not hold", line, a.words)
		}
	}
	done.record = string(m.Run.Options) // the command line would hold even a flag that was ignored
	return done
}

var fraction = regexp.MustCompile(`\d+\.\d+(e[-+]\d+)?`)

// withoutNoise rounds the numbers in a text, so that rounding errors, which
// differ between CPUs, do not count as the effect of a flag.
func withoutNoise(text string) string {
	return fraction.ReplaceAllStringFunc(text, func(number string) string {
		value, _ := strconv.ParseFloat(number, 64)
		return fmt.Sprintf("%.10g", value)
	})
}

// heeds checks a trial against one that lacks the setting.
func (with trial) heeds(t *testing.T, a setting, without trial) {
	switch {
	case with.result == "" || with.result != without.result:
	case a.holds != nil && a.steers: // it was the default, and inspect has checked it
	case a.words == "--method=mu" && strings.Contains(with.line, "--adaptive"): // likewise the default
	case a.words == "--method=cvb" && strings.HasPrefix(with.line, "complete"): // its choice under that loss
	case a.words == "--loss=poisson" && strings.Contains(with.line, "--free"): // the default for references and counts
	case !a.steers:
		t.Errorf("%s: %s has no effect", with.line, a.words)
	case with.record != "" && with.record == without.record:
		t.Errorf("%s: %s is not recorded", with.line, a.words)
	}
}

// vanishes reports whether a component is zero, and so has arbitrary columns.
func vanishes(m *model.Model) bool { return slices.Contains(m.Weights, 0) }

func nonnegative(m *model.Model) bool { return mat.Min(m.Factors[0]) >= 0 }

func orthogonal(m *model.Model) bool {
	f := m.Factors[0]
	return math.Abs(mat.Dot(f.ColView(0), f.ColView(1))) < 1e-6
}

func unimodal(m *model.Model) bool {
	f := m.Factors[0]
	for r := range f.RawMatrix().Cols {
		column := mat.Col(nil, r, f)
		peak := slices.Index(column, slices.Max(column))
		slices.Reverse(column[peak+1:])
		if !slices.IsSorted(column[:peak]) || !slices.IsSorted(column[peak+1:]) {
			return false
		}
	}
	return true
}
