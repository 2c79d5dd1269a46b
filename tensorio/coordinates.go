package tensorio

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/coord"
	"github.com/polyad-go/polyad/internal/codec/textio"
	"github.com/polyad-go/polyad/tensor"
)

var frosttFormat = &format{
	name: string(coord.FROSTT), noun: "a FROSTT file", extensions: []string{".tns"},
	resembles: func(head []byte) bool { return coord.ResemblesFROSTT(textOf(head)) },
	read:      readCoordinates, readFlags: []flag{flagIndexBase},
	write: func(w io.Writer, x tensor.Tensor, o WriteOptions) error {
		return coord.WriteFROSTT(w, x, o.IndexBase)
	},
	writeFlags: []flag{flagIndexBase},
	holds: func(x TensorOutline, _ WriteOptions) error {
		if len(x.Shape) < 2 {
			return errors.New("a FROSTT file holds a tensor of two or more modes")
		}
		return nil
	},
}

var toolboxTextFormat = &format{
	name: string(coord.Toolbox), noun: "Tensor Toolbox text", extensions: []string{".txt", ".tns"},
	signature: beginsAs(coord.Toolbox),
	read:      readCoordinates, readFlags: []flag{flagIndexBase},
	write: func(w io.Writer, x tensor.Tensor, _ WriteOptions) error { return coord.WriteToolbox(w, x) },
	holds: func(x TensorOutline, _ WriteOptions) error {
		if x.Observed {
			return errors.New("an sptensor would turn the missing cells into zeros; use .tns or .npz")
		}
		return nil
	},
	writeModel: coord.WriteKtensor,
	holdsModel: func(m ModelOutline) error {
		if m.Kind.HasCore() {
			return errors.New("there is no Tensor Toolbox text for a Tucker model; use .mat or .npz")
		}
		return multilinearOnly(m)
	},
}

var matrixMarketFormat = &format{
	name: string(coord.MatrixMarket), noun: "a Matrix Market file", extensions: []string{".mtx"},
	signature: beginsAs(coord.MatrixMarket),
	read:      readCoordinates, readFlags: []flag{flagIndexBase},
	write: func(w io.Writer, x tensor.Tensor, _ WriteOptions) error { return coord.WriteMatrixMarket(w, x) },
	holds: func(x TensorOutline, _ WriteOptions) error {
		if len(x.Shape) != 2 {
			return fmt.Errorf("a Matrix Market file holds a matrix, not a tensor of %s",
				spell.Count(len(x.Shape), "mode"))
		}
		return nil
	},
}

func beginsAs(want coord.Format) func([]byte) bool {
	return func(head []byte) bool {
		got, ok := coord.Detect(textOf(head))
		return ok && got == want
	}
}

// textOf returns the first bytes of a file as text.
func textOf(head []byte) []byte {
	text, _ := io.ReadAll(textio.DecodeLines(bytes.NewReader(head))) // no bytes fail to decode
	return text
}

func coordinateOptions(s *source, o Options) coord.Options {
	options := coord.Options{Base: o.IndexBase, Shape: o.Shape, Threads: o.Threads, Whole: s.plain}
	if o.Like != nil {
		options.Inherited = o.Like.IndexBase
	}
	return options
}

func readCoordinates(s *source, o Options) (*contents, error) {
	f, err := coord.Read(textio.DecodeLines(s.stream), coordinateOptions(s, o))
	if err != nil {
		return nil, err
	}
	if f.Model != nil || f.Dense != nil {
		given := flags{flagIndexBase: o.IndexBase != ""}
		return &contents{model: f.Model, dense: f.Dense}, given.refuse("a file that has no indices")
	}
	list := &cellList{Cells: f.Cells, shape: f.Shape, base: f.Base, absent: AbsentZero}
	if f.Inferred && o.Like != nil {
		list.shape = nil // it may stop short of the model's
	}
	if f.Observed {
		list.absent = AbsentMissing
	}
	return &contents{list: list}, nil
}
