// Release builds an archive of the command for each platform, with its manual,
// shell completions and licences, and a list of the archives' checksums. With this
// machine's platform come the Python package's sdist and wheel.
//
//	go run ./internal/dev/release [-o FOLDER] [-python PROGRAM] [OS/ARCH ...]
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const command = "./cmd/polyad"

// A platform is an operating system and a CPU, as GOOS/GOARCH.
type platform string

const host = platform(runtime.GOOS + "/" + runtime.GOARCH)

var platforms = []platform{
	"linux/amd64",
	"linux/arm64",
	"darwin/amd64",
	"darwin/arm64",
	"windows/amd64",
	"windows/arm64",
}

func main() {
	log.SetFlags(0)
	out := flag.String("o", "dist", "write the archives in this `FOLDER`")
	python := flag.String("python", "python3", "build the sdist and the wheel with this `PROGRAM`, unless it is empty")
	onlyNotices := flag.Bool("notices", false, "only print the licences of what is linked in, as the wheel holds them")
	flag.Parse()
	if *onlyNotices {
		notices, err := host.notices()
		if err != nil {
			log.Fatal("release: ", err)
		}
		fmt.Printf("%s", notices)
		return
	}
	var wanted []platform
	for _, name := range flag.Args() {
		wanted = append(wanted, platform(name))
	}
	if wanted == nil {
		wanted = platforms
	}
	if err := release(*out, *python, wanted); err != nil {
		log.Fatal("release: ", err)
	}
}

// release must be run at the root of the module.
func release(out, python string, wanted []platform) error {
	shared, err := sharedFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var names []string
	for _, p := range wanted {
		name, archive, err := p.archive(shared)
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		names = append(names, name)
	}
	if python != "" && slices.Contains(wanted, host) {
		packages, err := buildPython(python, out)
		if err != nil {
			return err
		}
		names = append(names, packages...)
	}
	return writeChecksums(out, names)
}

// buildPython returns the names of the sdist and the wheel. A wheel needs the platform's
// C compiler, so it is only for this machine's.
func buildPython(python, out string) (names []string, err error) {
	cmd := exec.Command(python, "python/backend/polyad_build.py", out)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the Python package, which -python= leaves out: %w", err)
	}
	return strings.Fields(string(output)), nil
}

func writeChecksums(out string, names []string) error {
	var sums bytes.Buffer
	for _, name := range names {
		archive, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Print(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// sharedFiles returns what every archive holds: the manual and the completions.
func sharedFiles() ([]file, error) {
	pages, _ := filepath.Glob("docs/*.*")
	var files []file
	for _, name := range append([]string{"LICENSE", "README.md", "CHANGELOG.md"}, pages...) {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.ToSlash(name), 0o644, data})
	}
	completions := [][2]string{
		{"bash", "polyad.bash"}, {"zsh", "_polyad"}, {"fish", "polyad.fish"}, {"powershell", "polyad.ps1"},
	}
	for _, c := range completions {
		script, err := host.goTool("run", "-trimpath", command, "completion", c[0])
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + c[1], 0o644, script})
	}
	return files, nil
}

func (p platform) parts() (system, cpu string) {
	system, cpu, _ = strings.Cut(string(p), "/")
	return system, cpu
}

// goTool runs the go command for the platform, and returns its output.
func (p platform) goTool(args ...string) ([]byte, error) {
	system, cpu := p.parts()
	cmd := exec.Command("go", args...)
	// The oldest CPUs must run the result. Kernels are chosen at run time.
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+cpu, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return output, nil
}
