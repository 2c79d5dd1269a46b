package tensorio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Absent says what the cells that a file does not list stand for.
type Absent string

// The meanings. The zero value leaves the choice to the format.
const (
	AbsentZero    Absent = "zero"
	AbsentMissing Absent = "missing"
)

// A Choice answers a question, or leaves it to the reader if it is empty.
type Choice string

// The answers.
const (
	Yes Choice = "yes"
	No  Choice = "no"
)

// Options says how to read a file. The zero value suits a file that describes
// itself.
type Options struct {
	// Var names the variable of a .mat or .npz file. The default is the only
	// array of highest order.
	Var string
	// Shape gives the sizes, which a coordinate file may understate.
	Shape []int
	// IndexBase is a coordinate file's first index. The default is 0 if any
	// index is 0, and otherwise 1.
	IndexBase model.IndexBase
	// Absent overrides what the format means by an unlisted cell. In a full
	// array, AbsentZero turns blank and NaN cells into zeros.
	Absent Absent
	// DefaultAbsent takes the place of an empty Absent, except for counted
	// events and full arrays.
	DefaultAbsent Absent
	// Missing lists values that mean "missing", such as -999.
	Missing []float64
	// MissingText lists words that mean "missing" in a table, besides blanks, NA
	// and the like.
	MissingText []string
	// Repeats combines the values given for one cell. The default is their sum
	// where absent cells are zero, and otherwise their mean.
	Repeats tensor.Repeats

	// Modes lists the columns of a long table that index the tensor, by name or
	// by number from 1. A time column takes a bin, as in "date:weekday", and
	// a column of plain numbers a step, as in "t_ms:20".
	Modes []string
	// Value is a long table's column of values. Without it, rows are counted.
	Value string
	// Across takes the place of Value in a wide table. The columns that are not in
	// Modes become a last mode of this name, and hold the values.
	Across string
	// CountRows has [ReadCells] count a table's rows by cell, as Load does, unless
	// its one other column is named "value" or "count".
	CountRows bool
	// Header and RowLabels say whether a table's first row and first column
	// hold names.
	Header, RowLabels Choice
	// Ignore lists the columns to leave out of a matrix or of Across, by name or number.
	Ignore []string
	// Totals is "drop" or "keep", for a row or column that is the sum of the others.
	// By default it is an error.
	Totals string
	// Separator is the text between the cells of a row, such as "|" or "::", or one
	// of the words "tab" and "space". By default the first rows show it.
	Separator string
	// Sheet names the sheet of a workbook.
	Sheet string
	// Encoding names the encoding of text that is neither UTF-8 nor marked.
	Encoding string
	// Zone is the time zone in which to bin times that are numbers or have a zone.
	// The default is their own, and for numbers UTC.
	Zone string
	// DateOrder is "dmy" or "mdy", for dates such as 03/04/2020 in a column that
	// does not settle it.
	DateOrder string
	// Decimal is "point" or "comma", for numbers such as 1,234 in a column that
	// does not settle it.
	Decimal string
	// SameLabels lists groups of modes of a long table whose labels are united,
	// as a network's senders and receivers are.
	SameLabels [][]int

	// UnequalLengths lets the matrices of a folder differ in their rows, and a long table of three
	// modes leave out whole rows. The cells that a sample lacks are missing. A PARAFAC2 model
	// for Like says the same.
	UnequalLengths bool

	// DeferRecords leaves a model's records in their file if they are many, for a
	// recommender that is to make only a few lists.
	DeferRecords bool

	// InPlace leaves an uncompressed .npy array in its file if it would crowd the memory. The
	// tensor is then over a [tensor.Stream], and the caller must close the [Input] when done.
	InPlace bool
	// Passes, if not nil, is told how many times over such an array has been read so far. It is
	// called from several goroutines.
	Passes func(passes float64)

	// Like is a model whose shape, labels and index base the file shares, as a
	// file of test cells or new samples does.
	Like *model.Model
	// FreeModes lists the modes in which the file has its own size and labels,
	// not those of Like: the mode of new samples.
	FreeModes []int

	// Stdin is read for the path "-". The default is the process's own.
	Stdin io.Reader
	// Table, if not nil, is read for the path "-" in place of Stdin.
	Table *Table
	// Name is what messages call Stdin or Table, if it has a name.
	Name string
	// Threads limits the threads that read. The default is one for each CPU.
	Threads int
}

// WriteOptions says how to write a tensor.
type WriteOptions struct {
	// Type is the element type, by its NumPy name. The default is "float64".
	// A value that an integer type cannot hold exactly is an error.
	Type string
	// Fortran stores a NumPy array with its first index running fastest.
	Fortran bool
	// Compress compresses the arrays within a .npz or .mat file. To compress
	// any file as a whole, end its name in .gz or .zst.
	Compress bool
	// MATVersion is 4 or 5, the default.
	MATVersion int
	// Var names the variable in a .mat or .npz file. The default is "X".
	Var string
	// Long gives a table a row for each cell, even if the tensor is a full matrix.
	Long bool
	// IndexBase is a coordinate file's first index. The default is 1.
	IndexBase model.IndexBase
}

// A flag is an option that only some formats take, named as the user types it.
type flag string

const (
	flagVar         flag = "`var`"
	flagIndexBase   flag = "`index-base`"
	flagModes       flag = "`modes`"
	flagValue       flag = "`value`"
	flagAcross      flag = "`across`"
	flagTotals      flag = "`totals`"
	flagSeparator   flag = "`separator`"
	flagHeader      flag = "`header`"
	flagRowLabels   flag = "`row-labels`"
	flagIgnore      flag = "`ignore`"
	flagMissingText flag = "`missing=WORD`"
	flagSheet       flag = "`sheet`"
	flagEncoding    flag = "`encoding`"
	flagZone        flag = "`zone`"
	flagDateOrder   flag = "`date-order`"
	flagDecimal     flag = "`decimal`"

	flagType       flag = "`type`"
	flagFortran    flag = "`fortran`"
	flagCompress   flag = "`compress`"
	flagMATVersion flag = "`mat-version`"
	flagLong       flag = "`long`"
)

// flags says of each flag whether it was given.
type flags map[flag]bool

func (o Options) flags() flags {
	return flags{
		flagVar:         o.Var != "",
		flagIndexBase:   o.IndexBase != "",
		flagModes:       len(o.Modes) > 0,
		flagValue:       o.Value != "",
		flagAcross:      o.Across != "",
		flagTotals:      o.Totals != "",
		flagSeparator:   o.Separator != "",
		flagHeader:      o.Header != "",
		flagRowLabels:   o.RowLabels != "",
		flagIgnore:      len(o.Ignore) > 0,
		flagMissingText: len(o.MissingText) > 0,
		flagSheet:       o.Sheet != "",
		flagEncoding:    o.Encoding != "",
		flagZone:        o.Zone != "",
		flagDateOrder:   o.DateOrder != "",
		flagDecimal:     o.Decimal != "",
	}
}

func (o WriteOptions) flags() flags {
	return flags{
		flagType: o.Type != "", flagFortran: o.Fortran, flagCompress: o.Compress, flagLong: o.Long,
		flagMATVersion: o.MATVersion != 0, flagVar: o.Var != "", flagIndexBase: o.IndexBase != "",
	}
}

// refuse returns an error if a flag was given that is not among those taken.
func (given flags) refuse(what string, taken ...flag) error {
	var refused []flag
	for f, set := range given {
		if set && !slices.Contains(taken, f) {
			refused = append(refused, f)
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return fmt.Errorf("%s does not apply to %s", slices.Min(refused), what)
}

// check refuses values that no file could make sense of.
func (o Options) check() error {
	errs := []error{
		oneOf("`absent`", o.Absent, AbsentZero, AbsentMissing),
		oneOf("`absent`", o.DefaultAbsent, AbsentZero, AbsentMissing),
		oneOf("`repeats`", o.Repeats, tensor.Sum, tensor.Mean, tensor.Min, tensor.Max, tensor.First, tensor.Last),
		oneOf(flagIndexBase, o.IndexBase, model.FromZero, model.FromOne),
		oneOf(flagHeader, o.Header, Yes, No),
		oneOf(flagRowLabels, o.RowLabels, Yes, No),
	}
	if o.Across != "" && o.Value != "" {
		return errors.New("`across` takes values from several columns and `value` from one: pass only one of them")
	}
	if len(o.Shape) > 0 {
		if err := tensor.CheckShape(o.Shape); err != nil {
			return fmt.Errorf("`shape`: %w", err)
		}
	}
	if o.Like != nil {
		for _, mode := range o.FreeModes {
			errs = append(errs, tensor.CheckMode(mode, len(o.Like.Factors)))
		}
	}
	return cmp.Or(errs...)
}

func oneOf[T ~string](name flag, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s must be %s, not %q", name, alternatives(allowed), value)
}
