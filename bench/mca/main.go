// Command mca judges the inner loops of the NEON kernels on llvm-mca's models of Arm's
// cores. It runs on any machine that has llvm-objdump and llvm-mca, version 19 or later.
//
//	go run ./bench/mca [ROUTINE...]
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const kernelPackage = "github.com/polyad-go/polyad/internal/kernel"

var cores = []string{"neoverse-n1", "neoverse-n2", "neoverse-v1", "neoverse-v2"}

func main() {
	routines := os.Args[1:]
	if len(routines) == 0 {
		routines = []string{"product64", "product32"}
	}
	if err := judge(routines); err != nil {
		fmt.Fprintln(os.Stderr, "mca:", err)
		os.Exit(1)
	}
}

// judge prints each routine's cycles for a turn of its loop, and the share of a core's
// peak rate of multiply-adds that it reaches.
func judge(routines []string) error {
	folder, err := os.MkdirTemp("", "mca")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	binary := filepath.Join(folder, "kernel.test")
	build := exec.Command("go", "test", "-c", "-o", binary, kernelPackage)
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	if _, err := output(build); err != nil {
		return err
	}
	for _, routine := range routines {
		symbol := kernelPackage + "." + routine + "NEON.abi0"
		listing, err := output(
			exec.Command("llvm-objdump", "--no-show-raw-insn", "--disassemble-symbols="+symbol, binary))
		if err != nil {
			return err
		}
		loop := busiestLoop(listing)
		if loop == nil {
			return fmt.Errorf("%s has no inner loop with a multiply-add", routine)
		}
		for _, core := range cores {
			turn, err := cycles(core, loop)
			if err != nil {
				return err
			}
			peak, err := peakRate(core)
			if err != nil {
				return err
			}
			fmt.Printf("%s on %s: %d multiply-adds among %d instructions in %.2f cycles, %.0f%% of %.1f a cycle\n",
				routine, core, multiplyAdds(loop), len(loop), turn, 100*float64(multiplyAdds(loop))/turn/peak, peak)
		}
	}
	return nil
}

var (
	instructionSyntax = regexp.MustCompile(`(?m)^ *([0-9a-f]+):\s+([^<\n]+)`)
	targetSyntax      = regexp.MustCompile(`0x([0-9a-f]+) $`)
	cyclesSyntax      = regexp.MustCompile(`Total Cycles: +(\d+)`)
)

// busiestLoop returns the innermost loop with the most multiply-adds, and of those the
// shortest. Branches within it count as not taken.
func busiestLoop(listing string) (best []string) {
	var addresses, code []string
	lastLoopEnd := -1
	for k, line := range instructionSyntax.FindAllStringSubmatch(listing, -1) {
		addresses = append(addresses, line[1])
		code = append(code, targetSyntax.ReplaceAllString(line[2], "."))
		target := targetSyntax.FindStringSubmatch(line[2])
		if target == nil || !slices.Contains(addresses, target[1]) {
			continue
		}
		top := slices.Index(addresses, target[1])
		loop := code[top:]
		more := multiplyAdds(loop) - multiplyAdds(best)
		if top > lastLoopEnd && (more > 0 || more == 0 && len(loop) < len(best)) {
			best = loop
		}
		lastLoopEnd = k
	}
	return best
}

func multiplyAdds(code []string) (n int) {
	for _, instruction := range code {
		if strings.HasPrefix(instruction, "fmla") || strings.HasPrefix(instruction, "fmls") {
			n++
		}
	}
	return n
}

// peakRate returns the multiply-adds in a cycle when a core has nothing else to do.
func peakRate(core string) (float64, error) {
	var loop []string
	for sum := range 24 {
		loop = append(loop, fmt.Sprintf("fmla v%d.2d, v30.2d, v31.2d", sum))
	}
	turn, err := cycles(core, loop)
	return float64(len(loop)) / turn, err
}

// cycles returns how many a turn of the loop takes.
func cycles(core string, loop []string) (float64, error) {
	const turns = 1000
	mca := exec.Command("llvm-mca", "-mtriple=aarch64", "-mcpu="+core, "-iterations="+strconv.Itoa(turns))
	mca.Stdin = strings.NewReader(strings.Join(loop, "\n") + "\n")
	report, err := output(mca)
	if err != nil {
		return 0, err
	}
	total := cyclesSyntax.FindStringSubmatch(report)
	if total == nil {
		return 0, fmt.Errorf("llvm-mca gave no count of cycles for %s", core)
	}
	n, err := strconv.Atoi(total[1])
	return float64(n) / turns, err
}

// output runs a command. A warning, as of a core that LLVM does not know, is an error too.
func output(command *exec.Cmd) (string, error) {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	text, err := command.Output()
	if complaint.Len() > 0 {
		return "", fmt.Errorf("%s: %s", command.Args[0], bytes.TrimSpace(complaint.Bytes()))
	}
	return string(text), err
}
