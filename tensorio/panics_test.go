package tensorio_test

import "github.com/polyad-go/polyad/internal/base/pool"

// A reader that panics on bad input must fail its test, not pass for one that refuses.
func init() { pool.LetPanicsThrough = true }
