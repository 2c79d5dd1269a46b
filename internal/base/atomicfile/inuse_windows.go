package atomicfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// checkNotInUse returns an error if a program has the file open, since Windows
// then refuses to replace it. Opening it with no sharing fails in just that case.
func checkNotInUse(path string) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	const noSharing = 0
	handle, err := windows.CreateFile(name, windows.DELETE, noSharing, nil, windows.OPEN_EXISTING, 0, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return errors.New("it is open in another program; close it there, or choose another name")
	}
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	return nil // any other failure is for the write to name
}
