//go:build !linux && !darwin && !windows

package memory

func available() float64 { return unknown }
