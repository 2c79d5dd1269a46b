package foreign_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/codec/foreign"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func TestFormatsAreNamed(t *testing.T) {
	const hdf5 = "\x89HDF\r\n\x1a\n"
	for head, want := range map[string]string{
		fmt.Sprintf("%-168s%-88s", "0", "02.01.2711.50.01768"): "an EDF recording",
		"\xffBIOSEMI": "a BDF recording",
		"Brain Vision Data Exchange Header File Version 1.0":       "BrainVision",
		"\ufeffBrainVision Data Exchange Marker File, Version 1.0": "BrainVision",
		"\x00\x00\x00d\x00\x00\x00\x1f\x00\x00\x00\x14\x00":        "a FIF file",
		fmt.Sprintf("%-512s", "MATLAB 7.3 MAT-file") + hdf5:        "MATLAB 7.3",
		hdf5:                               "an HDF5 file",
		strings.Repeat("\x00", 512) + hdf5: "an HDF5 file",
		"# Created by Octave 10.3.0":       "'-v7'",
		"# name: X\n# type: matrix\n":      "Octave's text",
		"Octave-1-L\x00":                   "Octave's binary",
	} {
		testkit.WantError(t, foreign.RefuseFile(strings.NewReader(head)), want)
	}
}

func TestTablesAreNotTakenForThem(t *testing.T) {
	for _, text := range []string{
		"", "# name: lakes\n1,2\n", "Brain Vision,score\n1,2\n", "CDF,x\n1,2\n", "X\n1\n2\n",
		strings.Repeat("0       1.5     2.25\n", 40), strings.Repeat("0       ", 40),
	} {
		testkit.NoError(t, foreign.Refuse([]byte(text)))
	}
}
