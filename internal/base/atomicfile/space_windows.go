package atomicfile

import (
	"math"

	"golang.org/x/sys/windows"
)

// FreeSpace returns the bytes free in a folder, or +Inf if that is unknown.
func FreeSpace(folder string) float64 {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return math.Inf(1)
	}
	return float64(free)
}
