package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/kernel"
)

func versionCommand(t *terminal) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version and the kernels in use",
		Long: `Print the version and the kernels in use. They are the fastest that the CPU has,
unless the environment variable POLYAD_KERNELS is go, avx2, avx512 or neon.`,
		Example: "  polyad version",
		RunE: func(cmd *cobra.Command, words []string) error {
			if err := setArguments(cmd, nil, words); err != nil {
				return err
			}
			if kernel.Err != nil {
				return &polyad.UsageError{Err: kernel.Err}
			}
			t.printVersion()
			return nil
		},
	}
	t.addPrintFlags(cmd)
	return cmd
}

func (t *terminal) printVersion() {
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	threads := runtime.GOMAXPROCS(0)
	facts := map[string]any{
		"version":  version,
		"go":       runtime.Version(),
		"platform": platform,
		"kernels":  kernel.Active.Name,
		"threads":  threads,
		"mpi":      group.Library(),
		"warnings": []string{},
	}
	lines := [][]string{{fmt.Sprintf("polyad %s, %s %s, %s kernels, %s",
		version, runtime.Version(), platform, kernel.Active.Name, spell.Count(threads, "thread"))}}
	if library := group.Library(); library != "" {
		lines = append(lines, []string{"Built with " + library + "."})
	}
	t.print(facts, func() [][]string { return lines })
}
