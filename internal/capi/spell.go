package capi

import (
	"slices"
	"strconv"
	"strings"
)

// reserved lists the words that Python takes for no parameter's name.
var reserved = strings.Fields(`and as assert async await break class continue def del elif else except finally
	for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

// Keyword returns an option's name in Python.
func Keyword(option string) string {
	if slices.Contains(reserved, option) {
		return option + "_"
	}
	return strings.ReplaceAll(option, "-", "_")
}

// Spell words an option as Python takes it.
func Spell(option, value string) string {
	if value == "" {
		return "`" + Keyword(option) + "`"
	}
	if _, err := strconv.ParseFloat(value, 64); err != nil {
		value = strconv.Quote(value)
	}
	return Keyword(option) + "=" + value
}
