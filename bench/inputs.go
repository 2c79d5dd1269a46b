package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/internal/codec/rawarray"
	"github.com/polyad-go/polyad/tensor"
)

// An input is a file of the workloads or of the public data, or a copy of one
// in another form.
type input struct {
	name, file string
	public     bool
	copy       string
	convert    converter
}

// A converter must need little memory: see the probe's package comment.
type converter func(io.Writer, io.Reader) error

func made(file string) input {
	return input{name: strings.TrimSuffix(file, filepath.Ext(file)), file: file}
}

func public(name, file string) input { return input{name: name, file: file, public: true} }

func (in input) as(file string, convert converter) input {
	in.copy, in.convert = file, convert
	return in
}

// path returns where an input is, converting it on first use.
func (b *bench) path(in input) (string, error) {
	folder, flag := b.workloads, "-workloads"
	if in.public {
		folder, flag = b.data, "-data"
	}
	source, err := os.Open(filepath.Join(folder, in.file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder of %s has no %s", flag, in.file)
	} else if err != nil {
		return "", err
	}
	defer source.Close()
	if in.convert == nil {
		return source.Name(), nil
	}
	path := filepath.Join(b.scratch, in.copy)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, atomicfile.Write(path, func(w io.Writer) error { return in.convert(w, source) })
}

func (b *bench) header(in input) (npy.Header, error) {
	path, err := b.path(in)
	if err != nil {
		return npy.Header{}, err
	}
	f, err := os.Open(path)
	if err != nil {
		return npy.Header{}, err
	}
	defer f.Close()
	return npy.ReadHeader(f)
}

// plancInput writes an array as PLANC reads it: bare values with the first
// index fastest, and their sizes in a second file. Listing the modes of a
// row-major array backwards leaves the values as they lie.
func (b *bench) plancInput(in input) (path string, sizes []int, err error) {
	header, err := b.header(in)
	if err != nil {
		return "", nil, err
	}
	if header.Descr != "<f8" || header.ColumnMajor {
		return "", nil, fmt.Errorf("%s is not float64 in row-major order", in.file)
	}
	sizes = slices.Clone(header.Shape)
	slices.Reverse(sizes)
	info := fmt.Appendf(nil, "%d\n%s\n", len(sizes), spaced(sizes))
	if err := os.WriteFile(filepath.Join(b.scratch, in.name+".info"), info, 0o666); err != nil {
		return "", nil, err
	}
	path, err = b.path(in.as(in.name+".bin", func(w io.Writer, r io.Reader) error {
		if _, err := io.CopyN(io.Discard, r, header.Length); err != nil {
			return err
		}
		_, err := io.Copy(w, r)
		return err
	}))
	return path, sizes, err
}

func gunzip(w io.Writer, r io.Reader) error {
	text, err := gzip.NewReader(r)
	if err == nil {
		_, err = io.Copy(w, text)
	}
	return err
}

// reshaped makes an array of that shape from another's first values.
func reshaped(shape ...int) converter {
	return func(w io.Writer, r io.Reader) error {
		header, err := npy.ReadHeader(r)
		if err != nil {
			return err
		}
		if err := npy.WriteHeader(w, header.Descr, header.ColumnMajor, shape); err != nil {
			return err
		}
		_, err = io.CopyN(w, r, int64(tensor.Size(shape))*int64(header.Type.Size()))
		return err
	}
}

// inShape returns an input of the first values of another, named for its shape.
func (in input) inShape(shape ...int) input {
	in.name = tensor.FormatShape(shape)
	return in.as(in.name+".npy", reshaped(shape...))
}

// inFloat32 returns an input of another's float64s, rounded.
func (in input) inFloat32() input {
	file := in.name + "32.npy"
	in.name += " in float32"
	return in.as(file, narrowed)
}

func narrowed(w io.Writer, r io.Reader) error {
	header, err := npy.ReadHeader(r)
	if err != nil {
		return err
	}
	if err := npy.WriteHeader(w, "<f4", header.ColumnMajor, header.Shape); err != nil {
		return err
	}
	const step = 1 << 16
	from := header.Layout
	to := rawarray.Layout{Type: rawarray.Float32}
	for left := int(header.Count()); left > 0; left -= step {
		from.Shape = []int{min(left, step)}
		values, err := from.Read(r)
		if err != nil {
			return err
		}
		if err := to.Write(w, values); err != nil {
			return err
		}
	}
	return nil
}

// longTable makes three-way coordinates a CSV table with text for labels.
func longTable(w io.Writer, r io.Reader) error {
	table := bufio.NewWriter(w)
	lines := bufio.NewScanner(r)
	fmt.Fprintln(table, "user,item,context,rating")
	for lines.Scan() {
		f := strings.Fields(lines.Text())
		if len(f) != 4 {
			return fmt.Errorf("%q is not three indices and a value", lines.Text())
		}
		fmt.Fprintf(table, "u%s,i%s,c%s,%s\n", f[0], f[1], f[2], f[3])
	}
	return errors.Join(lines.Err(), table.Flush())
}
