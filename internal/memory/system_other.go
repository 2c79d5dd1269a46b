//go:build !linux

package memory

func adviseHugePages([]byte) {}

func available() float64 { return 1 << 40 }
