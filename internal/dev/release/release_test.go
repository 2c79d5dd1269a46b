package main

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"testing/fstest"
)

func TestNoticesCoverCodeAndFonts(t *testing.T) {
	t.Chdir("../../..")
	notices, err := host.notices()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"Go: LICENSE", "github.com/spf13/cobra", "zstd/internal/xxhash/LICENSE.txt", "Cephes-LICENSE",
		"SIL OPEN FONT LICENSE", "Bigelow & Holmes", "The FreeType Project LICENSE",
	} {
		if !bytes.Contains(notices, []byte(want)) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if bytes.Contains(notices, []byte("chromedp")) {
		t.Error("the notices list a module that only tests use")
	}
}

func TestModuleWithoutLicenceIsRefused(t *testing.T) {
	dir := t.TempDir()
	_, err := dependency{Dir: dir, Module: &module{Path: "example.com/bare", Dir: dir}}.licences()
	if err == nil || !strings.Contains(err.Error(), "example.com/bare") {
		t.Errorf("got %v, want an error that names the module", err)
	}
}

// The tar archive is unpacked and run by .ci/install.
func TestZipOpens(t *testing.T) {
	var packed bytes.Buffer
	if err := packZip(&packed, "top",
		[]file{{"polyad.exe", 0o755, []byte("MZ")}, {"docs/a.md", 0o644, nil}}); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if err := fstest.TestFS(archive, "top/polyad.exe", "top/docs/a.md"); err != nil {
		t.Error(err)
	}
}
