// Package foreign names the formats that people bring and polyad does not read,
// each with a way to a format that it does.
package foreign

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// headSize is how much of a file [Refuse] needs.
const headSize = 4096

type format struct {
	noun    string
	matches func(head []byte) bool
	remedy  string
}

const (
	throughMNE = "in Python, mne.io.read_raw(FILE).export('name.set') makes an EEGLAB file, which eeg reads"
	inOctave   = "in Octave, load it and save it again with save('-v7', 'name.mat')"
)

var brainVision = format{
	"part of a BrainVision recording", brainVisionText.Match,
	"in Python, mne.io.read_raw('name.vhdr').export('name.set') makes an EEGLAB file, which eeg reads",
}

// formats is searched in order, so a special kind of HDF5 stands before HDF5.
var formats = []format{
	{"an EDF recording", isEDF, throughMNE},
	{"a BDF recording", begins("\xffBIOSEMI"), throughMNE},
	{"a GDF recording", begins("GDF 1.", "GDF 2."), throughMNE},
	brainVision,
	{
		// The first tag is the file's identifier: kind 100, type 31, 20 bytes.
		"a FIF file", begins("\x00\x00\x00\x64\x00\x00\x00\x1f\x00\x00\x00\x14"),
		throughMNE + "; for epochs, use mne.read_epochs",
	},
	{
		"a MATLAB 7.3 file (HDF5)", isMATLAB73,
		"polyad's Python functions open it if h5py is installed; or in MATLAB, save it again with '-v7'",
	},
	{"an HDF5 file", isHDF5, "polyad's Python functions open it if h5py is installed"},
	{
		"a netCDF file", begins("CDF\x01", "CDF\x02", "CDF\x05"),
		"in Python, read an array from it with xarray, and save that with numpy.save",
	},
	{"in Octave's text format", octaveText.Match, inOctave},
	{"in Octave's binary format", begins("Octave-1-L", "Octave-1-B"), inOctave},
	{
		"in R's own format", begins("RDX2\n", "RDX3\n", "X\n\x00\x00\x00\x02", "X\n\x00\x00\x00\x03"),
		"in R, load it and save it with write.csv or Matrix::writeMM",
	},
	{
		"an Origin project, as an Aqualog keeps", begins("CPYA ", "CPYUA "),
		"export its matrices as text from the program that made it",
	},
}

// Refuse returns an error that names the format, if head is the beginning of a
// file that polyad cannot read.
func Refuse(head []byte) error {
	for _, f := range formats {
		if f.matches(head) {
			return f.refusal()
		}
	}
	return nil
}

// RefuseFile is [Refuse] for an open file. It leaves a failure to read to the
// file's own reader.
func RefuseFile(file io.ReaderAt) error {
	head := make([]byte, headSize)
	n, _ := file.ReadAt(head, 0)
	return Refuse(head[:n])
}

// RefuseExtension is [Refuse] for a file that nothing else has recognised, since
// BrainVision's values have no signature.
func RefuseExtension(extension string) error {
	if extension == ".eeg" {
		return brainVision.refusal()
	}
	return nil
}

func (f format) refusal() error {
	return fmt.Errorf("it is %s, which polyad does not read; %s", f.noun, f.remedy)
}

func begins(signatures ...string) func(head []byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(signatures, func(s string) bool { return bytes.HasPrefix(head, []byte(s)) })
	}
}

var (
	brainVisionText = regexp.MustCompile(`^\x{FEFF}?Brain ?Vision [\w -]*(Header|Marker) File`)
	octaveText      = regexp.MustCompile(`^(# Created by Octave|# name: \w+\r?\n# type: )`)
	edfStart        = regexp.MustCompile(`^([ \d]\d\D){2}..([ \d]\d\D){2}[ \d]\d$`) // dd.mm.yyhh.mm.ss
)

// isEDF looks for the version and the time of the start, at their fixed places.
func isEDF(head []byte) bool {
	return len(head) >= 256 && bytes.HasPrefix(head, []byte("0       ")) &&
		!bytes.Contains(head[:256], []byte("\n")) && edfStart.Match(head[168:184])
}

// isMATLAB73 does not read the version, which early files of this kind give as 7.0.
func isMATLAB73(head []byte) bool { return bytes.HasPrefix(head, []byte("MATLAB ")) && isHDF5(head) }

// isHDF5 allows for a block of the user's own before the signature.
func isHDF5(head []byte) bool {
	for _, offset := range []int{0, 512, 1024, 2048} {
		if offset < len(head) && bytes.HasPrefix(head[offset:], []byte("\x89HDF\r\n\x1a\n")) {
			return true
		}
	}
	return false
}
