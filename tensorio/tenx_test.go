package tensorio_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/tensorio"
)

// packedFolder writes files, and compresses those whose name says so.
func packedFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		content := []byte(text)
		if strings.HasSuffix(name, ".gz") {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			testkit.Must(w.Write(content))
			testkit.NoError(t, w.Close())
			content = packed.Bytes()
		}
		testkit.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	return folder
}

const (
	tenxMatrix   = "%%MatrixMarket matrix coordinate integer general\n%\n3 2 2\n2 1 5\n1 2 7\n"
	tenxGenes    = "G1\tTP53\nG2\tNA\nG3\tTP53\n"
	tenxFeatures = "G1\tTP53\tGene Expression\r\nG2\tNA\tGene Expression\r\nG3\tTP53\tGene Expression\r\n"
	tenxBarcodes = "AAC-1\nAAG-1\n"
)

func TestTenxFoldersAreLabelledMatrices(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"version 2": {"matrix.mtx": tenxMatrix, "genes.tsv": tenxGenes, "barcodes.tsv": tenxBarcodes},
		"version 3": {"matrix.mtx.gz": tenxMatrix, "features.tsv.gz": tenxFeatures, "barcodes.tsv.gz": tenxBarcodes},
		"from GEO, partly unpacked": {
			"GSM1_matrix.mtx": tenxMatrix, "GSM1_matrix.mtx.gz": tenxMatrix, "._matrix.mtx": "x",
			"GSM1_genes.tsv.gz": tenxGenes, "GSM1_barcodes.tsv.gz": tenxBarcodes,
		},
	} {
		x := testkit.Must(tensorio.Read(packedFolder(t, files), tensorio.Options{}))
		genes, cells := x.Axes()[0], x.Axes()[1]
		labels := strings.Join(slices.Concat(genes.Labels, genes.Titles, cells.Labels), " ")
		if labels != "G1 G2 G3 TP53 NA TP53 AAC-1 AAG-1" || x.At(1, 0) != 5 || x.At(0, 1) != 7 {
			t.Errorf("%s has the labels %s and the values %v", name, labels, x.Values())
		}
	}
}

func TestIncompleteTenxFoldersAreRefused(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"lacks barcodes.tsv":       {"matrix.mtx": tenxMatrix, "genes.tsv": tenxGenes},
		"3 features and 1 barcode": {"matrix.mtx": tenxMatrix, "genes.tsv": tenxGenes, "barcodes.tsv": "A\n"},
		"several 10x samples":      {"a_matrix.mtx": tenxMatrix, "b_matrix.mtx": tenxMatrix, "genes.tsv": tenxGenes},
	} {
		_, err := tensorio.Read(packedFolder(t, files), tensorio.Options{})
		testkit.WantError(t, err, want)
	}
}

func TestCellRangersOwnFolder(t *testing.T) {
	x := testkit.Must(tensorio.Read(testkit.Data(t, "tenx-folder"), tensorio.Options{}))
	if !slices.Equal(x.Shape(), []int{507, 1107}) || x.At(457, 0) != 3 || x.Axes()[0].Title(0) != "CH507-9B2.2" {
		t.Errorf("the shape is %v, and the first gene %s", x.Shape(), x.Axes()[0].Title(0))
	}
}

func TestUnreadFormatsAreNamedWhateverTheirExtension(t *testing.T) {
	const octave = "# Created by Octave 10.3.0\n# name: X\n# type: matrix\n# rows: 1\n# columns: 2\n 1 2\n"
	for _, name := range []string{"x.mat", "x.txt", "x.csv.gz", "x"} {
		folder := packedFolder(t, map[string]string{name: octave})
		_, err := tensorio.Read(filepath.Join(folder, name), tensorio.Options{})
		testkit.WantError(t, err, "Octave's text format")
	}
}
