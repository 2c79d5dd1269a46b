//go:build !unix

package main

import "os"

// peakBytes returns zero, which the table shows as not measured.
func peakBytes(*os.ProcessState) float64 { return 0 }
