//go:build !linux

package atomicfile

import "os"

func createUnnamed(string) (f *os.File, link func(name string) error) { return nil, nil }
