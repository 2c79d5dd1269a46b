package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// NoTime stands for a missing time.
const NoTime = math.MinInt64

const (
	secondsPerDay = 86400

	// maxSeconds is in the year 5138. Larger numbers count something smaller.
	maxSeconds = 1e11

	// A time whose date could be day or month first is stored as read day first
	// if that is possible, plus undecided, until the whole column has been seen.
	undecided = 1 << 50

	// maxCached has room for every second of a day.
	maxCached = 1 << 17
)

// Dates are matched after their punctuation has been turned into spaces.
var (
	dateLayouts = []string{
		"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2",
		"Mon 2 Jan 2006", "Mon Jan 2 2006", "Monday 2 January 2006", "Monday January 2 2006",
		"2006 1", "Jan 2006", "January 2006",
	}
	dayFirstLayouts   = []string{"2 1 2006", "2 1 06"}
	monthFirstLayouts = []string{"1 2 2006", "1 2 06"}
	punctuation       = strings.NewReplacer("-", " ", "/", " ", ".", " ", ",", " ", "年", " ", "月", " ", "日", " ")
)

// A timeParser reads times. A column has few distinct dates and times of day,
// so each is parsed once.
type timeParser struct {
	zone   *time.Location
	wall   zoneClock
	dates  map[string]int64
	clocks map[string]clockTime

	dayFirst, monthFirst, either, numeric, dated, undated sighting
}

// parse returns a cell's time. Where it is undecided, settle must follow.
func (p *timeParser) parse(cell string, v value, line int) (int64, error) {
	switch v.kind {
	case Timestamp:
		p.dated.see(line, cell)
	case TimeOfDay, Duration:
		p.undated.see(line, cell)
	case Float, Float32, Integer:
		return p.fromSeconds(v.number, cell, line)
	default:
		if IsMissing(cell) {
			return NoTime, nil
		}
		return p.parseTime(cell, line)
	}
	return int64(math.Floor(v.number)), nil
}

// timestamps appends clock times. Instants are read in the parser's zone, or else their own.
func (p *timeParser) timestamps(v *Vector, times []int64) []int64 {
	var clock zoneClock
	if v.Zone != nil {
		clock.zone = cmp.Or(p.zone, v.Zone)
	}
	for i, ticks := range v.Ints {
		if ticks == NoTime {
			times = append(times, NoTime)
			continue
		}
		seconds, _ := v.seconds(i)
		times = append(times, clock.at(seconds))
	}
	return times
}

// fromSeconds reads a number as a Unix time.
func (p *timeParser) fromSeconds(number float64, cell string, line int) (int64, error) {
	if math.Abs(number) > maxSeconds {
		return 0, fmt.Errorf("%.40s is too large for a time in seconds: if it counts milliseconds, divide by 1000",
			cell)
	}
	p.numeric.see(line, cell)
	return p.onClock(int64(math.Floor(number))), nil
}

// Zone returns the time zone of a name or an offset, or nil for "".
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	// "Local" would mean something else on the next machine.
	if zone, err := time.LoadLocation(name); err == nil && name != "Local" {
		return zone, nil
	}
	return nil, fmt.Errorf("`zone` %s is unknown: give a name such as Europe/Paris, or an offset such as +02:00", name)
}

// Time reads one clock time, as it would be read in a column of its own.
func Time(cell string, zone *time.Location, dateOrder string) (int64, error) {
	p := timeParser{zone: zone}
	seconds, err := p.parse(strings.TrimSpace(cell), value{}, 1)
	if err == nil && seconds == NoTime {
		err = fmt.Errorf("%.40q is not a time", cell)
	}
	times := []int64{seconds}
	if err == nil {
		err = p.settle(times, dateOrder)
	}
	return times[0], err
}

func isTime(cell string) bool {
	seconds, err := new(timeParser).parse(cell, value{}, 0)
	return err == nil && seconds != NoTime
}

func (p *timeParser) parseTime(cell string, line int) (int64, error) {
	if p.dates == nil {
		p.dates, p.clocks = map[string]int64{}, map[string]clockTime{}
	}
	if window, ok := strings.CutPrefix(cell, "["); ok { // [start, end) stands for its start
		cell, _, _ = strings.Cut(window, ",")
	}
	date, clock, ok := cell, clockTime{}, true
	if colon := strings.IndexByte(cell, ':'); colon >= 0 {
		for colon > 0 && cell[colon-1]-'0' <= 9 {
			colon--
		}
		for date = cell[:colon]; date != "" && joinsDate(date[len(date)-1]); {
			date = date[:len(date)-1]
		}
		clock, ok = p.clock(cell[colon:])
	} else if number, _, isNumber := plainNumber(cell); isNumber {
		return p.fromSeconds(number, cell, line)
	}
	midnight, isDate := p.date(date, cell, line)
	if !ok || !isDate {
		return 0, fmt.Errorf("%.40q is not a time such as 2020-04-23 17:30", cell)
	}
	seconds := midnight + int64(clock.seconds)
	if clock.hasOffset && p.zone != nil {
		if midnight > undecided/2 {
			return 0, fmt.Errorf("to move %.40q into another zone, write its date year first", cell)
		}
		return p.onClock(seconds - int64(clock.offset)), nil
	}
	return seconds, nil
}

func joinsDate(c byte) bool { return c == ' ' || c == 'T' || c == 't' || c == '_' }

// onClock returns what the zone's clocks show at a Unix time.
func (p *timeParser) onClock(unix int64) int64 {
	p.wall.zone = p.zone
	return p.wall.at(unix)
}

// A zoneClock tells the time in a zone, which is UTC if it is nil.
type zoneClock struct {
	zone *time.Location
	// The offset that was last looked up holds from start until end.
	offset, start, end int64
}

func (c *zoneClock) at(unix int64) int64 {
	if c.zone != nil && (unix < c.start || unix >= c.end) {
		t := time.Unix(unix, 0).In(c.zone)
		_, offset := t.Zone()
		start, end := t.ZoneBounds()
		c.offset, c.start, c.end = int64(offset), start.Unix(), end.Unix()
		if end.IsZero() {
			c.end = math.MaxInt64
		}
	}
	return unix + c.offset
}

// date returns the start of a day, and notes what it says about the column.
func (p *timeParser) date(text, cell string, line int) (int64, bool) {
	if text == "" {
		p.undated.see(line, cell)
		return 0, true
	}
	if midnight, ok := p.dates[text]; ok {
		return midnight, true
	}
	plain := strings.Join(strings.Fields(punctuation.Replace(text)), " ")
	t, ok := parseAny(dateLayouts, plain)
	midnight := t.Unix()
	if !ok {
		dmy, dayFirst := parseAny(dayFirstLayouts, plain)
		mdy, monthFirst := parseAny(monthFirstLayouts, plain)
		midnight = dmy.Unix()
		switch {
		case !dayFirst && !monthFirst:
			return 0, false
		case !monthFirst:
			p.dayFirst.see(line, cell)
		case !dayFirst:
			p.monthFirst.see(line, cell)
			midnight = mdy.Unix()
		case !dmy.Equal(mdy):
			p.either.see(line, cell)
			midnight += undecided
		}
	}
	p.dated.see(line, cell)
	if len(p.dates) < maxCached {
		p.dates[strings.Clone(text)] = midnight
	}
	return midnight, true
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func (p *timeParser) merge(other *timeParser) {
	p.dayFirst.merge(other.dayFirst)
	p.monthFirst.merge(other.monthFirst)
	p.either.merge(other.either)
	p.numeric.merge(other.numeric)
	p.dated.merge(other.dated)
	p.undated.merge(other.undated)
}

// ErrDateOrder is wrapped by the error for dates of which none shows whether the day or the month comes first.
var ErrDateOrder = errors.New("could have the day or the month first: pass `date-order=dmy` or `date-order=mdy`")

// settle decides the order of day and month for a whole column.
func (p *timeParser) settle(times []int64, order string) error {
	switch {
	case p.dated.seen() && p.undated.seen():
		return fmt.Errorf("%v has no date, unlike %v", &p.undated, &p.dated)
	case p.dated.seen() && p.numeric.seen():
		return fmt.Errorf("%v is a number among dates such as %v", &p.numeric, &p.dated)
	case p.dayFirst.seen() && p.monthFirst.seen():
		return fmt.Errorf("%v has the day first, but %v has the month first", &p.dayFirst, &p.monthFirst)
	case p.dayFirst.seen() && order == "mdy":
		return fmt.Errorf("%v does not fit `date-order=mdy`", &p.dayFirst)
	case p.monthFirst.seen() && order == "dmy":
		return fmt.Errorf("%v does not fit `date-order=dmy`", &p.monthFirst)
	case !p.either.seen():
		return nil
	case order == "" && !p.dayFirst.seen() && !p.monthFirst.seen():
		return fmt.Errorf("%v %w", &p.either, ErrDateOrder)
	}
	swap := order == "mdy" || p.monthFirst.seen()
	for i, seconds := range times {
		if seconds < undecided/2 {
			continue
		}
		times[i] -= undecided
		if swap {
			t := time.Unix(times[i], 0).UTC()
			month, day := time.Month(t.Day()), int(t.Month())
			times[i] = time.Date(t.Year(), month, day, t.Hour(), t.Minute(), t.Second(), 0, time.UTC).Unix()
		}
	}
	return nil
}
