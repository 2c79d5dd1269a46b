// Polyad fits low-rank models to multi-way data. Run "polyad help" for its
// commands.
package main

import (
	"os"

	"github.com/polyad-go/polyad/internal/cli"
)

func main() { os.Exit(cli.Main()) }
