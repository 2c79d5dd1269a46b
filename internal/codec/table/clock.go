package table

import "strings"

var (
	clockLayouts  = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	offsetLayouts = []string{"Z07:00", "Z0700", "Z07"}
	clockSpelling = strings.NewReplacer(
		" ", "", "\u202f", "", "UTC+", "+", "UTC-", "-", "GMT+", "+", "GMT-", "-", "UTC", "Z", "GMT", "Z",
	)
)

// A clockTime is a time of day, perhaps with its offset from UTC.
type clockTime struct {
	seconds, offset int32
	hasOffset       bool
}

func (p *timeParser) clock(text string) (clockTime, bool) {
	if seconds, ok := plainClock(strings.TrimSuffix(text, "Z")); ok {
		return clockTime{seconds: seconds, hasOffset: strings.HasSuffix(text, "Z")}, true
	}
	if clock, ok := p.clocks[text]; ok {
		return clock, true
	}
	var clock clockTime
	plain := clockSpelling.Replace(strings.ToUpper(text))
	if at := strings.IndexAny(plain, "Z+-"); at >= 0 {
		zoned, ok := parseAny(offsetLayouts, plain[at:])
		if !ok {
			return clock, false
		}
		_, offset := zoned.Zone()
		plain, clock = plain[:at], clockTime{offset: int32(offset), hasOffset: true}
	}
	t, ok := parseAny(clockLayouts, plain)
	clock.seconds = int32(t.Hour()*3600 + t.Minute()*60 + t.Second())
	if ok && len(p.clocks) < maxCached {
		p.clocks[strings.Clone(text)] = clock
	}
	return clock, ok
}

// plainClock reads HH:MM:SS, perhaps with a fraction, sooner than it can be looked up.
func plainClock(text string) (seconds int32, ok bool) {
	if len(text) < 8 || text[2] != ':' || text[5] != ':' {
		return 0, false
	}
	if len(text) > 8 {
		notDigit := func(r rune) bool { return r < '0' || r > '9' }
		if len(text) == 9 || text[8] != '.' || strings.ContainsFunc(text[9:], notDigit) {
			return 0, false
		}
	}
	for k, limit := range [...]byte{24, 60, 60} {
		tens, ones := text[3*k]-'0', text[3*k+1]-'0'
		if tens > 9 || ones > 9 || 10*tens+ones >= limit {
			return 0, false
		}
		seconds = 60*seconds + int32(10*tens+ones)
	}
	return seconds, true
}
