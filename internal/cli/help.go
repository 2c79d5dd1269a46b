package cli

import (
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad"
)

// helpWidth is the number of columns in which help is set.
const helpWidth = 100

const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{- if .HasExample}}

Examples:
{{.Example}}{{end}}
{{- if .HasAvailableSubCommands}}

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}

"{{.CommandPath}} COMMAND --help" says more.{{end}}
{{groupedFlags .}}`

// groupedFlags lists a command's flags under their headings.
func groupedFlags(cmd *cobra.Command) (text string) {
	for _, group := range []polyad.Group{
		polyad.GroupGeneral, polyad.GroupPreparation, polyad.GroupFitting, polyad.GroupInput, polyad.GroupOutput,
	} {
		if set := flagsIn(cmd, group); set.HasFlags() {
			text += "\n" + string(group) + ":\n" + set.FlagUsagesWrapped(helpWidth)
		}
	}
	return strings.Replace(text, "--nonneg MODES[=all]", "--nonneg[=MODES]    ", 1) // the only way to give it a value
}

func wrap(text string) string { return wordwrap.WrapString(text, helpWidth) }
