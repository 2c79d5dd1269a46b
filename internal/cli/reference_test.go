package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/polyad-go/polyad"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const referencePath = "../../docs/commands.md"

const referenceHead = `# Commands

<!-- Generated from the commands by "go generate ./internal/cli". Do not edit. -->

Results go to standard output. Warnings, errors and (on a terminal) progress go to standard error,
as does all but the one object under ` + "`--json`" + `. The exit status is 0 when done, 1 on failure,
2 for bad usage and 130 when interrupted. ` + "`polyad completion bash --help`" + ` says how to set up
completion, also for zsh, fish and PowerShell. [Running a fit](running.md) explains what the
fitting commands share.
`

// reference returns the page that describes every command.
func reference() string {
	var page strings.Builder
	page.WriteString(referenceHead + "\n| Command | Does |\n|---|---|\n")
	all := rootCommand(new(terminal), polyad.Commands()...).Commands()
	for _, cmd := range all {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s |\n", cmd.Name(), cmd.Short)
	}
	for _, cmd := range all {
		fmt.Fprintf(&page, "\n## %s\n\n`polyad %s`\n\n%s\n\n```sh\n", cmd.Name(), cmd.Use, cmd.Long)
		for line := range strings.Lines(cmd.Example + "\n") {
			page.WriteString(strings.TrimPrefix(line, "  "))
		}
		fmt.Fprintf(&page, "```\n\n```text%s```\n", groupedFlags(cmd))
	}
	return page.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile(referencePath, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(referencePath); err != nil ||
		strings.ReplaceAll(string(page), "\r", "") != reference() {
		t.Errorf("docs/commands.md is out of date: run go generate ./internal/cli (%v)", err)
	}
}

func TestHelpGivesEachFlagOneDefault(t *testing.T) {
	for _, cmd := range rootCommand(new(terminal), polyad.Commands()...).Commands() {
		for line := range strings.Lines(cmd.Flags().FlagUsages()) {
			if strings.Count(line, "(default") > 1 || strings.Contains(line, `(default "0")`) {
				t.Errorf("%s: %s", cmd.Name(), line)
			}
		}
	}
}
