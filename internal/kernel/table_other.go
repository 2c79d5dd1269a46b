//go:build !(amd64 || arm64) || purego

package kernel

func vectorTables() []*Table { return nil }
