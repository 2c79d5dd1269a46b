//go:build !linux

package testenv

import "testing"

// CapMemory sets no limit on this system.
func CapMemory(*testing.F) {}
