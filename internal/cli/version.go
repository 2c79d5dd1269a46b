package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/kernel"
)

func versionCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version and the kernels in use",
		Long: `Print the version and the kernels in use. They are the fastest that the CPU has,
unless the environment variable POLYAD_KERNELS is go, avx2 or avx512.`,
		Example: "  polyad version",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			version, platform, threads := "(devel)", runtime.GOOS+"/"+runtime.GOARCH, runtime.GOMAXPROCS(0)
			if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
				version = build.Main.Version
			}
			result := object{
				"version":  version,
				"go":       runtime.Version(),
				"platform": platform,
				"kernels":  kernel.Active.Name,
				"threads":  threads,
			}
			result["mpi"] = group.Library()
			return s.print(result, func(p *page) {
				p.linef("polyad %s, %s %s, %s kernels, %s",
					version, runtime.Version(), platform, kernel.Active.Name, spell.Count(threads, "thread"))
				if library := group.Library(); library != "" {
					p.linef("Built with %s.", library)
				}
			})
		},
	}
	s.printFlags(cmd)
	return cmd
}
