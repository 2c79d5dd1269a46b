package fitting

import (
	"fmt"
	"math"
	"strings"

	"github.com/polyad-go/polyad/tensor"
)

// An OptionError says that an option is out of range, or does not suit the data
// or the other options.
type OptionError struct {
	// Option is the name of the command's flag, such as "max-iter".
	Option string
	Reason string
}

func (e *OptionError) Error() string { return e.Option + ": " + e.Reason }

// Refuse returns an OptionError.
func Refuse(option, format string, args ...any) error {
	return &OptionError{option, fmt.Sprintf(format, args...)}
}

// Blame returns err, if it is not nil, as an OptionError.
func Blame(option string, err error) error {
	if err == nil {
		return nil
	}
	return &OptionError{option, err.Error()}
}

// NotNegative refuses a value that is negative or not finite.
func NotNegative[T int | float64](option string, value T) error {
	if value >= 0 && !math.IsInf(float64(value), 1) {
		return nil
	}
	return Refuse(option, "must be a finite number, 0 or more, not %v", value)
}

// ModeName spells a mode for a message.
func ModeName(axes []tensor.Axis, mode int) string {
	if name := axes[mode].Name; name != "" {
		return fmt.Sprintf("mode %d (%s)", mode+1, name)
	}
	return fmt.Sprintf("mode %d", mode+1)
}

// Labels spells the first few labels of some indices for a message.
func Labels(axis tensor.Axis, indices []int) string {
	const shown = 5
	var labels []string
	for _, i := range indices[:min(shown, len(indices))] {
		labels = append(labels, fmt.Sprintf("%q", axis.Label(i)))
	}
	if more := len(indices) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(labels, ", "), more)
	}
	return strings.Join(labels, ", ")
}
