package promises

import (
	"context"
	"fmt"
	"io"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensor"
)

func name(call []any) string {
	return path.Base(runtime.FuncForPC(reflect.ValueOf(call[0]).Pointer()).Name())
}

func arguments(call []any) (values []reflect.Value) {
	for _, argument := range call[1:] {
		values = append(values, reflect.ValueOf(argument))
	}
	return values
}

// parameter returns the type of the k-th argument, not counting a context.
func parameter(call []any, k int) reflect.Type {
	f := reflect.TypeOf(call[0])
	types := slices.DeleteFunc(slices.Collect(f.Ins()), isContext)
	if f.IsVariadic() && k >= len(types)-1 {
		return types[len(types)-1].Elem()
	}
	return types[k]
}

func isContext(t reflect.Type) bool { return t == reflect.TypeFor[context.Context]() }

func invoke(ctx context.Context, call []any, values []reflect.Value) (results []any, err error) {
	f := reflect.ValueOf(call[0])
	if k := slices.IndexFunc(slices.Collect(f.Type().Ins()), isContext); k >= 0 {
		values = slices.Insert(slices.Clone(values), k, reflect.ValueOf(ctx))
	}
	for _, result := range f.Call(values) {
		results = append(results, result.Interface())
	}
	err, _ = results[len(results)-1].(error)
	return results, err
}

func same(a, b any) bool {
	return cmp.Equal(
		a,
		b,
		cmp.Exporter(func(reflect.Type) bool { return true }),
		cmpopts.EquateNaNs(),
		cmpopts.IgnoreTypes(time.Duration(0)),
		cmp.FilterPath(
			func(p cmp.Path) bool { return p.Last().Type() != nil && p.Last().Type().Kind() == reflect.Func },
			cmp.Ignore(),
		),
	)
}

func TestCallsShareTheirInputsAndLeaveNoTrace(t *testing.T) {
	folder := t.TempDir()
	pristine := calls(folder)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for k, call := range calls(folder) {
		t.Run(name(call), func(t *testing.T) {
			before := runtime.NumGoroutine()
			var results [3][]any
			var callers sync.WaitGroup
			for caller := range results {
				callers.Go(func() {
					var err error
					results[caller], err = invoke(t.Context(), call, arguments(call))
					if err != nil {
						t.Error(err)
					}
				})
			}
			_, _ = invoke(cancelled, call, arguments(call))
			callers.Wait()
			if !same(results[0], results[1]) || !same(results[0], results[2]) {
				t.Error("the callers got different results")
			}
			if !same(call[1:], pristine[k][1:]) {
				t.Error("an input changed")
			}
			for wait := 0; runtime.NumGoroutine() > before; wait++ {
				time.Sleep(time.Millisecond)
				if wait == 5000 {
					t.Fatal("a goroutine is still running")
				}
			}
		})
	}
}

func TestEmptyArgumentsDoNotPanic(t *testing.T) {
	t.Chdir(t.TempDir())
	pool.LetPanicsThrough = true
	defer func() { pool.LetPanicsThrough = false }()
	for _, call := range calls(".") {
		for k, argument := range arguments(call) {
			for label, empty := range emptied(argument, parameter(call, k)) {
				if empty.Kind() == reflect.Struct && empty.IsZero() && empty.Type() != reflect.TypeFor[tensor.Cells]() {
					continue // the default options, which take long and are tested everywhere
				}
				func() {
					defer func() {
						if problem := recover(); problem != nil {
							t.Errorf("%s with argument %d %s: %v\n%s", name(call), k+1, label, problem, debug.Stack())
						}
					}()
					_, _ = invoke(t.Context(), call, slices.Replace(arguments(call), k, k+1, empty))
				}()
			}
		}
	}
}

// emptied returns the ways to leave a value of type t, or one of its fields, empty.
func emptied(value reflect.Value, t reflect.Type) map[string]reflect.Value {
	if t == reflect.TypeFor[io.Writer]() {
		return nil // as in the standard library, it must not be nil
	}
	ways := map[string]reflect.Value{"zero": reflect.Zero(t)}
	for _, h := range hollow {
		if v := reflect.ValueOf(h); v.Type().AssignableTo(t) {
			ways[fmt.Sprintf("%T (nil: %t)", h, v.IsNil())] = v
		}
	}
	if t.Kind() != reflect.Struct {
		return ways
	}
	for field := range t.Fields() {
		if !field.IsExported() {
			continue
		}
		for label, empty := range emptied(value.FieldByIndex(field.Index), field.Type) {
			if label != "zero" {
				changed := reflect.New(t).Elem()
				changed.Set(value)
				changed.FieldByIndex(field.Index).Set(empty)
				ways[field.Name+" "+label] = changed
			}
		}
	}
	return ways
}

// The fit works on two rows of the long mode, but each result has a million.
func TestResultsThatCannotFitAreRefusedBeforeTheWork(t *testing.T) {
	x := testkit.Must(
		tensor.NewSparse([]int{1e6, 2}, tensor.Cells{Index: [][]int32{{0, 9}, {0, 1}}, Values: []float64{1, 2}}),
	)
	if _, err := cp.FitRanks(t.Context(), x, []int{9, 10}, cp.Options{Starts: 10_000}); err == nil ||
		!strings.Contains(err.Error(), "of memory") {
		t.Errorf("got %v", err)
	}
}
