package polyad

import (
	"reflect"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestEveryFieldIsAnOption(t *testing.T) {
	for _, command := range Commands() {
		request := command.New()
		declared := map[any]bool{}
		names := map[string]bool{}
		for _, option := range optionsOf(request).all {
			if names[option.Name] {
				t.Errorf("%s has two options called %s", command.Name, option.Name)
			}
			names[option.Name] = true
			declared[option.field.Addr().Interface()] = true
		}
		for _, name := range undeclared(reflect.ValueOf(request).Elem(), declared) {
			own := reflect.ValueOf(request).Elem().FieldByName(name)
			if own.IsValid() && declared[own.Addr().Interface()] {
				continue // it hides the field of a shared struct
			}
			t.Errorf("%s does not declare its field %s", command.Name, name)
		}
	}
}

// undeclared returns the fields whose addresses are not listed, nor their own fields'.
func undeclared(fields reflect.Value, declared map[any]bool) (names []string) {
	for field, value := range fields.Fields() {
		switch {
		case declared[value.Addr().Interface()]:
		case value.Kind() == reflect.Struct:
			names = append(names, undeclared(value, declared)...)
		default:
			names = append(names, field.Name)
		}
	}
	return names
}

func TestHelpNamesOnlyOptionsThatExist(t *testing.T) {
	for _, command := range Commands() {
		set := optionsOf(command.New())
		texts := []string{command.Description}
		for _, option := range Options(command.New()) {
			texts = append(texts, option.Help)
		}
		spell.Options(strings.Join(texts, " "), func(name, _ string) string {
			if set.find(name) == nil && command.Name != "generate" { // which speaks of other commands' init
				t.Errorf("the help of %s names the option %s", command.Name, name)
			}
			return ""
		})
	}
}

func TestJSONCountsModesFromZero(t *testing.T) {
	got, err := DecodeRequest([]byte(`{"command": "cp", "center": [0, "2", "time"], "nonneg": true, "max_iter": 7,
		"shape": [4, 3], "l1": 0, "offsets": false, "seed": null}`))
	want := &CP{
		Fitting: Fitting{
			Center:  []Mode{"1", "2", "time"},
			Nonneg:  []Mode{AllModes},
			L1:      new(0.0),
			Offsets: new(false),
			Control: Control{MaxIter: new(7)},
		},
		Reading: Reading{Shape: Sizes{4, 3}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

func TestBadJSONNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                                   "not a JSON object",
		`{"command": "fit"}`:                   `no command "fit"`,
		`{"command": "cp", "colour": 1}`:       `no option "colour"`,
		`{"command": "cp", "max_iter": 1.5}`:   "`max-iter`: \"1.5\" is not a whole number",
		`{"command": "cp", "absent": "maybe"}`: "the choices are zero, missing",
	} {
		_, err := DecodeRequest([]byte(text))
		testkit.WantError(t, err, want)
	}
}
