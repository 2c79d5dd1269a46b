package eem

import (
	"path/filepath"
	"regexp"
	"strings"
)

// A role is what the end of a file's name says that it holds.
type role int

const (
	unstated role = iota
	rawSample
	ownBlank
	// processedSample is a sample from which the instrument has taken its blank.
	processedSample
	absorbanceSpectrum
	transmittanceSpectrum
)

// endings holds what an Aqualog adds to a sample's name: three capitals from a
// queue of samples, or the title of a graph.
var endings = []struct {
	role    role
	pattern *regexp.Regexp
}{
	{processedSample, ending("PEM", `sample ?- ?blank.*|processed (graph|contour).*`)},
	{rawSample, ending("SEM", `waterfall plot sample`)},
	{ownBlank, ending("BEM", `waterfall plot blank`)},
	{absorbanceSpectrum, ending("ABS", `abs spectra graphs|absorbance`)},
	{transmittanceSpectrum, ending("PCT", `%t spectra graphs`)},
}

// ending takes the code in small letters only where it stands apart.
func ending(code, titles string) *regexp.Regexp {
	return regexp.MustCompile(`^(.+?)(?:` + code + `|[ _.-]+(?i:` + code + `|` + titles + `))$`)
}

// splitRole returns the sample that a name belongs to.
func splitRole(name string) (sample string, r role) {
	for _, e := range endings {
		if parts := e.pattern.FindStringSubmatch(name); parts != nil {
			return parts[1], e.role
		}
	}
	return name, unstated
}

var (
	// blankWord matches eemR's words for a blank, and "blk", in lower case. They
	// may end a word, as in "dblank", but not begin another, as in "blanket".
	blankWord = regexp.MustCompile(`(blank|blk)(\pL|scan|run|sample|mq|di)?(\PL|$)|blank(water|h2o)`)
	// waterWord matches the names of pure water. "nanotubes" is a sample.
	waterWord = regexp.MustCompile(`mill?i[ _-]?q|nanopure|(^|\PL)(mq|nano)(water)?(\PL|$)`)
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// hasBlankWord reads "BlankLake" as two words.
func hasBlankWord(name string) bool {
	words := wordStart.ReplaceAllString(name, "$1 $2")
	return blankWord.MatchString(strings.ToLower(words)) || waterWord.MatchString(strings.ToLower(name))
}

// matchesPattern reports whether a file's name holds the text or matches it as a
// shell pattern.
func matchesPattern(path, pattern string) bool {
	name, pattern := strings.ToLower(filepath.Base(path)), strings.ToLower(pattern)
	matches, _ := filepath.Match(pattern, name) // a bad pattern may still be text
	return matches || strings.Contains(name, pattern)
}

var (
	roleWord   = regexp.MustCompile(`blank|blk|sample|mill?i[ _-]?q|nanopure|\b(mq|nano)\b`)
	separators = regexp.MustCompile(`[ _-]+`)
)

// pairingKey is what a sample's name shares with its own blank's: "lake1" for
// lake1_sample, lake1_blank and "Blank lake1". The text is another word for a blank.
func pairingKey(name, text string) string {
	name = strings.ReplaceAll(key(name), key(strings.Trim(text, "*")), "")
	name = roleWord.ReplaceAllString(separators.ReplaceAllString(name, " "), " ")
	return strings.Join(strings.Fields(name), " ")
}
