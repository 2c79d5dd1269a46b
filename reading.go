package polyad

import (
	"cmp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Reading says how to understand data. [tensorio.Options] describes most of its fields.
type Reading struct {
	Var       string
	Shape     Sizes
	IndexBase model.IndexBase
	Absent    tensorio.Absent
	// Missing lists the numbers and words that mean "missing".
	Missing []string
	Repeats tensor.Repeats
	Modes   []string
	Value   string
	Across  string
	// SameLabels lists the modes that are the two ends of a link. Symmetric also
	// counts each link in both directions, and has the modes share a factor.
	SameLabels, Symmetric []Mode
	// Exclude leaves out slices, each element as MODE=LABELS.
	Exclude []string
	// MinCells leaves out the labels that have too few cells that are not zero, each
	// element as MODE=N or MODE=N%.
	MinCells          []string
	Ignore            []string
	Header, RowLabels tensorio.Choice
	Totals            string
	Separator         string
	Sheet             string
	Encoding          string
	Zone              string
	DateOrder         string
	Decimal           string
	// Axis names the indices of modes, each element as MODE=FILE[:COLUMN].
	Axis []string
	// ReadAs says how to read the files other than the data, each element as FILE:OPTION=VALUE.
	ReadAs []string
}

func (r *Reading) declare(set *optionSet) {
	set.group = GroupInput
	set.add(&r.Var, "var", "read the variable `NAME` of a .mat or .npz file")
	set.add(&r.Shape, "shape", "the `SIZES` of a coordinate file's modes, as in 40,30,20")
	addChoice(set, &r.IndexBase, "index-base", "a coordinate file's first index", model.FromZero, model.FromOne)
	addChoice(set, &r.Absent, "absent", "what unlisted cells are", tensorio.AbsentZero, tensorio.AbsentMissing)
	set.add(&r.Missing, "missing", "`VALUES` that mean missing, as in 0,-999, or in a table also words")
	addChoice(set, &r.Repeats, "repeats", "how to combine a repeated cell",
		tensor.Sum, tensor.Mean, tensor.Min, tensor.Max, tensor.First, tensor.Last)
	set.add(&r.Modes, "modes",
		"read a long table with these `COLUMNS` as modes; times and numbers take a bin, as in date:weekday or age:10")
	set.add(&r.Value, "value", "a long table's `COLUMN` of values (default: count the rows)")
	set.add(&r.Across, "across", "take values from the columns that are not modes, as a last mode of this `NAME`")
	set.add(&r.SameLabels, "same-labels", "give these `MODES` one set of labels, as for senders and receivers")
	set.add(&r.Symmetric, "symmetric",
		"give these `MODES` one set of labels and one factor, and count each link in both directions")
	set.add(&r.Exclude, "exclude", "leave out some slices, as `MODE=LABELS`, such as sample=3,7").repeatable()
	set.add(&r.MinCells, "min-cells",
		"keep only labels with so many nonzero cells, as `MODE=N`, such as gene=3 or taxon=10%").repeatable()
	set.add(&r.Ignore, "ignore", "leave these `COLUMNS` out of a matrix or a wide table")
	addChoice(set, &r.Header, "header", "whether a table's first row holds names", tensorio.Yes, tensorio.No)
	addChoice(set, &r.RowLabels, "row-labels", "whether a matrix's first column holds names", tensorio.Yes, tensorio.No)
	addChoice(set, &r.Totals, "totals", "what to do with a row or column that sums the others", "drop", "keep")
	set.add(&r.Separator, "separator", "the `TEXT` between a table's cells, as in :: or tab")
	set.add(&r.Sheet, "sheet", "read the sheet `NAME` of a workbook")
	set.add(&r.Encoding, "encoding", "a table's text `ENCODING`, as in latin1 (default UTF-8)")
	set.add(&r.Zone, "zone", "bin times in this time `ZONE` (default: their own, or UTC)")
	addChoice(set, &r.DateOrder, "date-order", "the order in dates such as 03/04/2020", "dmy", "mdy")
	addChoice(set, &r.Decimal, "decimal", "the decimal mark in numbers such as 1,234", "point", "comma")
	declareAxis(set, &r.Axis)
	declareReadAs(set, &r.ReadAs)
}

// countsEvents reports whether the data is a long table whose rows are counted.
func (r *Reading) countsEvents() bool { return len(r.Modes) > 0 && r.Value == "" && r.Across == "" }

// A reader is a Reading with what the command adds to it.
type reader struct {
	Reading
	// like is a model whose labels the data shares, but for those of freeModes.
	like      *model.Model
	freeModes []int
	// defaultAbsent is what the command takes unlisted cells for.
	defaultAbsent tensorio.Absent
	// unequalLengths lets the samples differ in length, as they may if like is a PARAFAC2 model.
	unequalLengths bool
	threads        int
	// deferRecords leaves a model's records in their file, if they are many.
	deferRecords bool
	// passes, if not nil, lets an array that would crowd the memory stay in its file, and is
	// told how often that has been read.
	passes func(passes float64)
	// besideData says that the source is not the request's data, so that ReadAs applies to it.
	besideData bool
	// shards lists the files that follow the first.
	shards []string
	// shared is whether several processes each read their own slices.
	shared bool
	// awaitsTest puts MinCells off until the test cells are known.
	awaitsTest bool
	// filteredFor is a model whose fit has settled which labels MinCells keeps.
	filteredFor *model.Model
}

// over returns o with the options that the reading gives in place of its own.
func (r *Reading) over(o tensorio.Options) tensorio.Options {
	o.Var = cmp.Or(r.Var, o.Var)
	o.IndexBase = cmp.Or(r.IndexBase, o.IndexBase)
	o.Absent = cmp.Or(r.Absent, o.Absent)
	o.Repeats = cmp.Or(r.Repeats, o.Repeats)
	o.Value = cmp.Or(r.Value, o.Value)
	o.Across = cmp.Or(r.Across, o.Across)
	o.Totals = cmp.Or(r.Totals, o.Totals)
	o.Separator = cmp.Or(r.Separator, o.Separator)
	o.Header = cmp.Or(r.Header, o.Header)
	o.RowLabels = cmp.Or(r.RowLabels, o.RowLabels)
	o.Sheet = cmp.Or(r.Sheet, o.Sheet)
	o.Encoding = cmp.Or(r.Encoding, o.Encoding)
	o.Zone = cmp.Or(r.Zone, o.Zone)
	o.DateOrder = cmp.Or(r.DateOrder, o.DateOrder)
	o.Decimal = cmp.Or(r.Decimal, o.Decimal)
	if r.Modes != nil {
		o.Modes = r.Modes
	}
	if r.Ignore != nil {
		o.Ignore = r.Ignore
	}
	if r.Missing != nil {
		o.Missing, o.MissingText = splitMissing(r.Missing)
	}
	return o
}

// splitMissing parts the numbers that mean "missing" from the words.
func splitMissing(values []string) (codes []float64, words []string) {
	for _, value := range values {
		value = strings.TrimSpace(value)
		if code, err := strconv.ParseFloat(value, 64); err == nil {
			codes = append(codes, code)
		} else {
			words = append(words, value)
		}
	}
	return codes, words
}

// options returns the reader as tensorio takes it.
func (r *reader) options() (tensorio.Options, error) {
	o := r.over(tensorio.Options{
		Shape:          r.Shape,
		DefaultAbsent:  r.defaultAbsent,
		UnequalLengths: r.unequalLengths,
		DeferRecords:   r.deferRecords,
		InPlace:        r.passes != nil,
		Passes:         r.passes,
		Like:           r.like,
		FreeModes:      r.freeModes,
		Threads:        r.threads,
	})
	united, err := r.unitedColumns()
	if united != nil {
		o.SameLabels = [][]int{united}
	}
	return o, err
}

// companionOptions returns the options for a source that goes with the data, such as
// its test cells. One of the data's format is read as the data was.
func (r *reader) companionOptions(source Source, data *dataset) (tensorio.Options, error) {
	o, err := r.options()
	bothParquet := data.Format == "parquet" && source.mayBeParquet()
	if !source.readAlike(data.source) && !bothParquet {
		o = tensorio.Options{Missing: o.Missing, Threads: o.Threads}
	}
	o.Like = frameOf(data.asRead())
	o.FreeModes = nil
	o.InPlace = false
	o.Shape = nil
	o.Absent = ""
	o.Repeats = ""
	return o, err
}

// frameOf returns a model with no components that has the shape, axes and
// index base of data, so that test cells can be read before the fit.
func frameOf(data *tensorio.Input) *model.Model {
	m := &model.Model{Axes: data.Tensor.Axes(), IndexBase: data.IndexBase}
	for _, size := range data.Tensor.Shape() {
		factor := new(mat.Dense)
		factor.SetRawMatrix(blas64.General{Rows: size})
		m.Factors = append(m.Factors, factor)
	}
	return m
}
