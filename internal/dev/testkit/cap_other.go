//go:build !linux

package testkit

import "testing"

// CapMemory sets no limit on this system.
func CapMemory(*testing.F) {}
