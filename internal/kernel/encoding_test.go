package kernel_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestEncodedNEONInstructionsAreWhatTheirCommentsSay(t *testing.T) {
	assembler := exec.CommandContext(t.Context(), testkit.Program(t, "llvm-mc"), "-triple=aarch64", "-show-encoding")
	source := string(testkit.Must(os.ReadFile("kernels_arm64.s")))
	words := regexp.MustCompile(`WORD \$0x(\w{8}) // (.+)`).FindAllStringSubmatch(source, -1)
	var listing strings.Builder
	for _, word := range words {
		fmt.Fprintln(&listing, word[2])
	}
	assembler.Stdin = strings.NewReader(listing.String())
	output := string(testkit.Must(assembler.Output()))
	encodings := regexp.MustCompile(`encoding: \[0x(..),0x(..),0x(..),0x(..)\]`).FindAllStringSubmatch(output, -1)
	if all := strings.Count(source, "WORD"); all == 0 || len(encodings) != all {
		t.Fatalf("llvm-mc gave %d encodings for %d words", len(encodings), all)
	}
	for k, bytes := range encodings {
		if want := bytes[4] + bytes[3] + bytes[2] + bytes[1]; words[k][1] != want {
			t.Fatalf("%s is encoded as %s, not %s", words[k][2], words[k][1], want)
		}
	}
}
