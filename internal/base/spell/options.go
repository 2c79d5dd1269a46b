package spell

import "regexp"

// The library's messages name an option in backquotes, as in `max-iter`, or with
// a value, as in `absent=zero`. Each client spells that as its users type it.
var namedOption = regexp.MustCompile("`([a-z][a-z0-9-]*)(?:=([^`]+))?`")

// Options rewrites the options that a message names. The value may be empty.
func Options(message string, spell func(name, value string) string) string {
	return namedOption.ReplaceAllStringFunc(message, func(option string) string {
		parts := namedOption.FindStringSubmatch(option)
		return spell(parts[1], parts[2])
	})
}

// Flags spells the options that a message names as the command takes them.
func Flags(message string) string { return Options(message, Flag) }

// Flag spells an option as the command takes it.
func Flag(name, value string) string {
	if value == "" {
		return "--" + name
	}
	if name == "nonneg" { // it may stand alone, so its value must be joined to it
		return "--" + name + "=" + value
	}
	return "--" + name + " " + value
}
