package polyad

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/polyad-go/polyad/tensorio"
)

const commandKey = "command"

// EncodeRequest returns a request as a JSON object: the "command", and each option
// that is given, with underscores in its name. A source in memory is written as its Path.
func EncodeRequest(request Request) ([]byte, error) {
	request, err := copyOf(request)
	if err != nil {
		return nil, err
	}
	options := optionsOf(request)
	for _, source := range options.sources() {
		if source.inMemory() && source.Path == "" {
			return nil, usagef("a source in memory needs a Path, by which DecodeRequest can find it")
		}
	}
	encoded := map[string]any{commandKey: commandOf(request).Name}
	for _, option := range options.all {
		if option.Given() {
			encoded[option.Keyword()] = option.jsonValue()
		}
	}
	return json.Marshal(encoded)
}

// DecodeRequest is the inverse of [EncodeRequest]. A source whose Path is that of one in
// inMemory becomes that one. A value may also be:
//   - the text that [Option.Set] takes;
//   - for a mode, a JSON number, which counts from 0, and for a time a number of seconds;
//   - for an element such as MODE=LABELS, an object with a "key" and a "value", of which
//     either may be an array;
//   - true for [InMemory], and true or false for yes or no.
func DecodeRequest(text []byte, inMemory ...Source) (Request, error) {
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&values); err != nil {
		return nil, usagef("the request is not a JSON object: %w", err)
	}
	commands := Commands()
	k := slices.IndexFunc(commands, func(c Command) bool { return c.Name == values[commandKey] })
	if k < 0 {
		return nil, usagef("there is no command %q", fmt.Sprint(values[commandKey]))
	}
	delete(values, commandKey)
	request := commands[k].New()
	options := optionsOf(request)
	for _, keyword := range slices.Sorted(maps.Keys(values)) {
		option := options.find(strings.ReplaceAll(keyword, "_", "-"))
		if option == nil {
			return nil, usagef("%s has no option %q", commands[k].Name, keyword)
		}
		if err := option.setJSON(values[keyword]); err != nil {
			return nil, usagef("`%s`: %w", option.Name, err)
		}
	}
	for _, source := range options.sources() {
		source.bind(inMemory)
	}
	return request, nil
}

func (o *Option) jsonValue() any {
	if !o.List() {
		return jsonElement(o.field)
	}
	elements := []any{}
	for _, element := range o.field.Seq2() {
		elements = append(elements, jsonElement(element))
	}
	return elements
}

func jsonElement(value reflect.Value) any {
	switch plain := reflect.Indirect(value).Interface().(type) {
	case bool, int, uint64, float64:
		return plain
	}
	return formatValue(value)
}

func (o *Option) setJSON(value any) error {
	elements, isArray := value.([]any)
	flag, isFlag := value.(bool)
	switch {
	case value == nil:
		return nil
	case isFlag:
		return o.setFlag(flag)
	case !isArray:
		return o.Set(o.jsonText(value))
	}
	var words []string
	for _, element := range elements {
		if pair, isPair := element.(map[string]any); isPair {
			specs, err := o.pairTexts(pair["key"], pair["value"])
			if err != nil {
				return err
			}
			words = append(words, specs...)
		} else {
			words = append(words, o.jsonText(element))
		}
	}
	switch {
	case o.List():
		return o.appendAll(words)
	case o.TakesTable: // and its column
		return o.Set(strings.Join(words, ":"))
	}
	return o.Set(strings.Join(words, ",")) // such as sizes, or an interval's ends
}

// setFlag gives true and false the meaning that they have for the option.
func (o *Option) setFlag(flag bool) error {
	words := map[bool]string{true: "true", false: "false"}
	switch {
	case o.Bare == string(AllModes):
		words = map[bool]string{true: o.Bare, false: string(NoModes)}
	case slices.Contains(o.Choices, string(tensorio.Yes)):
		words = map[bool]string{true: string(tensorio.Yes), false: string(tensorio.No)}
	case o.OnRequest:
		words = map[bool]string{true: InMemory, false: ""}
	case flag && o.Bare != "":
		return o.Set(o.Bare)
	case o.Writes:
		return errors.New("it takes a path; the result holds what would be saved")
	}
	return o.Set(words[flag])
}

// pairTexts returns a key with its value or values, in the form of the option's placeholder.
func (o *Option) pairTexts(key, value any) ([]string, error) {
	keyForm, valueForm, keyed := strings.Cut(o.Placeholder(), "=")
	if !keyed {
		return nil, errors.New("it takes no keys")
	}
	keyText := scalarText
	if keyForm == "MODE" {
		keyText = modeText
	}
	values := textsOf(value, scalarText)
	switch {
	case len(values) == 0:
	case strings.Contains(valueForm, ":"): // as in FILE[:WEIGHT]
		values = []string{strings.Join(values, ":")}
	case valueForm == "LABELS":
		values = []string{joinList(values)}
	}
	for k := range values {
		values[k] = strings.Join(textsOf(key, keyText), ",") + "=" + values[k]
	}
	return values, nil
}

// textsOf spells a JSON scalar, or each element of an array.
func textsOf(value any, text func(any) string) (words []string) {
	elements, isArray := value.([]any)
	if !isArray {
		elements = []any{value}
	}
	for _, element := range elements {
		words = append(words, text(element))
	}
	return words
}

// jsonText returns a JSON scalar as Set takes it.
func (o *Option) jsonText(value any) string {
	_, isNumber := value.(json.Number)
	switch {
	case o.Type() == reflect.TypeFor[Mode]():
		return modeText(value)
	case o.Type() == reflect.TypeFor[time.Duration]() && isNumber:
		return scalarText(value) + "s"
	}
	return scalarText(value)
}

func scalarText(value any) string { return fmt.Sprint(value) }

func modeText(value any) string {
	if number, ok := value.(json.Number); ok {
		if index, err := strconv.Atoi(number.String()); err == nil {
			return string(ModeAt(index))
		}
	}
	return scalarText(value)
}
