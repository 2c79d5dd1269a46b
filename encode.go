package polyad

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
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

// DecodeRequest is the inverse of [EncodeRequest]. A value may also be the text that
// [Option.Set] takes, and a mode may be a JSON number, which counts from 0. A source
// whose Path is that of one in inMemory becomes that one.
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
	switch {
	case value == nil:
		return nil
	case value == true && o.Bare != "":
		return o.Set(o.Bare)
	case value == false && o.Bare == string(AllModes):
		return o.Set(string(NoModes))
	case !isArray:
		return o.Set(o.jsonText(value))
	}
	words := make([]string, len(elements))
	for k, element := range elements {
		words[k] = o.jsonText(element)
	}
	if o.List() {
		return o.appendAll(words)
	}
	return o.Set(strings.Join(words, ",")) // such as sizes, or an interval's ends
}

// jsonText returns a JSON scalar as Set takes it.
func (o *Option) jsonText(value any) string {
	if number, ok := value.(json.Number); ok && o.elementType() == reflect.TypeFor[Mode]() {
		if index, err := strconv.Atoi(number.String()); err == nil {
			return string(ModeAt(index))
		}
	}
	return fmt.Sprint(value)
}
