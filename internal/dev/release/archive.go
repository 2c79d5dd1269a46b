package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// modified is the date of every file, so that a commit always gives the same archives.
var modified = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// archive builds the platform's program, and packs it with the shared files.
func (p platform) archive(shared []file) (name string, data []byte, err error) {
	system, cpu := p.parts()
	executable, extension, pack := "polyad", ".tar.gz", packTar
	if system == "windows" {
		executable, extension, pack = "polyad.exe", ".zip", packZip
	}
	program, version, err := p.build()
	if err != nil {
		return "", nil, err
	}
	notices, err := p.notices()
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"polyad", version, system, cpu}, "_")
	var packed bytes.Buffer
	files := append([]file{{executable, 0o755, program}, {"NOTICES.txt", 0o644, notices}}, shared...)
	err = pack(&packed, folder, files)
	return folder + extension, packed.Bytes(), err
}

// build returns the program, and the version that Go gave it from the git tag or commit.
func (p platform) build() (program []byte, version string, err error) {
	scratch, err := os.MkdirTemp("", "polyad-release")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "program")
	if _, err := p.goTool("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, command); err != nil {
		return nil, "", err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	program, err = os.ReadFile(path)
	return program, strings.Trim(info.Main.Version, "()"), err // "(devel)" without git
}

func packTar(w io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := tar.Header{
			Name:    folder + "/" + f.name,
			Mode:    int64(f.mode),
			Size:    int64(len(f.data)),
			ModTime: modified,
		}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZip(w io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(&header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
