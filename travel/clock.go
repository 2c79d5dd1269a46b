package travel

import (
	"time"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensorio"
)

// FormatTime spells a clock time.
func FormatTime(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateTime) }

func timeOfDay(when int64) int64 { return (when%day + day) % day }

func midnight(when int64) int64 { return when - timeOfDay(when) }

// slotOf returns which of a day's slots holds a time.
func slotOf(when int64, slots int) int { return int(timeOfDay(when) * int64(slots) / day) }

// ParseTime reads a time as a table's cell would be. A time of day alone is on a
// day with no recent trips.
func ParseTime(text string, o tensorio.Options) (int64, error) {
	zone, err := table.Zone(o.Zone)
	if err != nil {
		return 0, err
	}
	return table.Time(text, zone, o.DateOrder)
}
