//go:build !amd64 || purego

package kernel

func vectorTables() []*Table { return nil }
