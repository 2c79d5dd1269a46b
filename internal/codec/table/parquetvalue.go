package table

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetColumn says what the values of a column mean, by LogicalTypes.md of the
// Parquet format and by what Arrow's schema adds to that.
type parquetColumn struct {
	name         string
	place        int
	definedLevel int
	// Vector has the column's type, and no cells.
	Vector
	// fill gives such a vector the first n of some values as they are stored.
	fill func(v *Vector, data encoding.Values, n int)
	// constant, if not nil, has one cell that stands for every row.
	constant *Vector
}

func (c parquetColumn) vector(data encoding.Values, n int) *Vector {
	v := c.Vector
	if n > 0 {
		c.fill(&v, data, n)
	}
	return &v
}

func newParquetColumn(
	leaf parquet.LeafColumn, stored *format.SchemaElement, field arrowField,
) (c parquetColumn, err error) {
	c = parquetColumn{place: leaf.ColumnIndex, definedLevel: leaf.MaxDefinitionLevel}
	c.name = strings.Join(leaf.Path, ".")
	if leaf.MaxRepetitionLevel > 0 {
		c.name = leaf.Path[0]
		c.Type = nested
		c.constant = &Vector{Texts: []string{"(a list)"}}
		return c, nil
	}
	c.setPhysicalType(leaf.Node.Type().Kind())
	if logical := leaf.Node.Type().LogicalType(); logical != nil {
		c.setLogicalType(logical)
	}
	if _, isHalf := stored.LogicalType.Value.(*format.Float16Type); isHalf { // which the library passes over
		c.Type, c.fill = Float32, fillHalves
	}
	c.Ordered = field.ordered
	switch {
	case c.Type == Timestamp && field.zone != "":
		c.Zone, err = StoredZone(field.zone)
	case c.Type == Integer && field.period != "":
		c.Type = Text
		c.fill, err = periodFiller(field.period)
	case c.Type == Integer && field.durationTick != 0:
		c.Type = Duration
		c.Tick = field.durationTick
	}
	return c, err
}

func (c *parquetColumn) setPhysicalType(kind parquet.Kind) {
	switch kind {
	case parquet.Boolean:
		c.Type, c.fill = Boolean, fillBooleans
	case parquet.Int32, parquet.Int64:
		c.Type, c.fill = Integer, fillIntegers
	case parquet.Float:
		c.Type, c.fill = Float32, fillSingles
	case parquet.Double:
		c.Type, c.fill = Float, fillDoubles
	case parquet.Int96:
		c.Type, c.fill = Timestamp, fillInt96
		c.Tick = time.Microsecond
	default:
		c.Type, c.fill = Text, fillTexts
	}
}

func (c *parquetColumn) setLogicalType(logical *format.LogicalType) {
	switch kind := logical.Value.(type) {
	case *format.DateType:
		c.Type, c.Tick = Timestamp, secondsPerDay*time.Second
	case *format.TimeType:
		c.Type, c.Tick = TimeOfDay, kind.Unit.Value.Duration()
	case *format.TimestampType:
		c.Type, c.Tick = Timestamp, kind.Unit.Value.Duration()
		if kind.IsAdjustedToUTC {
			c.Zone = time.UTC
		}
	case *format.DecimalType:
		c.Type, c.fill = Float, decimalFiller(int(min(max(0, kind.Scale), 400)))
	case *format.IntType:
		if !kind.IsSigned {
			c.fill = fillUnsigned
		}
	case *format.UUIDType:
		c.fill = fillHexadecimal
	case *format.NullType:
		c.Type = Float
		c.constant = &Vector{Type: Float, Floats: []float64{math.NaN()}}
	}
}

// mapped returns a function of each element.
func mapped[From, To any](from []From, f func(From) To) []To {
	to := make([]To, len(from))
	for i, element := range from {
		to[i] = f(element)
	}
	return to
}

func fillBooleans(v *Vector, data encoding.Values, n int) {
	v.Ints = make([]int64, n)
	bits := data.Boolean()
	for i := range v.Ints {
		v.Ints[i] = int64(bits[i/8] >> (i % 8) & 1)
	}
}

func fillIntegers(v *Vector, data encoding.Values, n int) {
	if data.Kind() == encoding.Int64 {
		v.Ints = data.Int64()[:n]
	} else {
		v.Ints = mapped(data.Int32()[:n], func(n int32) int64 { return int64(n) })
	}
}

func fillUnsigned(v *Vector, data encoding.Values, n int) {
	if data.Kind() == encoding.Int32 {
		v.Ints = mapped(data.Int32()[:n], func(n int32) int64 { return int64(uint32(n)) })
	} else {
		v.SetUnsigned(mapped(data.Int64()[:n], func(n int64) uint64 { return uint64(n) }))
	}
}

func fillDoubles(v *Vector, data encoding.Values, n int) { v.Floats = data.Double()[:n] }

func fillSingles(v *Vector, data encoding.Values, n int) { v.SetSingles(data.Float()[:n]) }

func fillHalves(v *Vector, data encoding.Values, n int) {
	bytes, _ := data.FixedLenByteArray()
	v.Floats = make([]float64, n)
	for i := range v.Floats {
		v.Floats[i] = half(binary.LittleEndian.Uint16(bytes[2*i:]))
	}
}

// half returns the number of IEEE 754's binary16: a sign, five bits of exponent, and
// ten of fraction.
func half(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

// fillInt96 reads Spark's and Impala's times: nanoseconds, and then a Julian day.
func fillInt96(v *Vector, data encoding.Values, n int) {
	const julianEpoch = 2440588 // 1 January 1970
	v.Ints = make([]int64, n)
	for i, words := range data.Int96()[:n] {
		nanoseconds := int64(words[1])<<32 | int64(words[0])
		v.Ints[i] = (int64(words[2])-julianEpoch)*secondsPerDay*1e6 + nanoseconds/1e3
	}
}

// fillTexts copies the page once, for all of its cells to share.
func fillTexts(v *Vector, data encoding.Values, n int) {
	v.Texts = make([]string, n)
	if data.Kind() == encoding.FixedLenByteArray {
		bytes, size := data.FixedLenByteArray()
		all := string(bytes)
		for i := range v.Texts {
			v.Texts[i] = all[i*size : (i+1)*size]
		}
		return
	}
	bytes, offsets := data.ByteArray()
	all := string(bytes)
	for i := range v.Texts {
		v.Texts[i] = all[offsets[i]:offsets[i+1]]
	}
}

func fillHexadecimal(v *Vector, data encoding.Values, n int) {
	fillTexts(v, data, n)
	v.Texts = mapped(v.Texts, func(bytes string) string { return hex.EncodeToString([]byte(bytes)) })
}

// decimalFiller reads whole numbers that have so many digits after the point.
func decimalFiller(scale int) func(*Vector, encoding.Values, int) {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(v *Vector, data encoding.Values, n int) {
		var stored Vector
		var unscaled []*big.Int
		if data.Kind() == encoding.Int32 || data.Kind() == encoding.Int64 {
			fillIntegers(&stored, data, n)
			unscaled = mapped(stored.Ints, big.NewInt)
		} else {
			fillTexts(&stored, data, n)
			unscaled = mapped(stored.Texts, twosComplement)
		}
		for _, digits := range unscaled {
			exact := new(big.Rat).SetFrac(digits, unit)
			number, _ := exact.Float64()
			v.Floats = append(v.Floats, number)
			v.Texts = append(v.Texts, exact.FloatString(scale))
		}
	}
}

// twosComplement returns the number that some bytes hold, the highest first.
func twosComplement(bytes string) *big.Int {
	n := new(big.Int).SetBytes([]byte(bytes))
	if bytes != "" && bytes[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return n
}
