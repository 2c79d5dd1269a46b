package table

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/codec/textio"
)

// julianEpoch is the Julian day of 1 January 1970, from which INT96 times count.
const julianEpoch = 2440588

// A parquetColumn says how to read the values of a column.
type parquetColumn struct {
	place int
	// spell appends a value as text. It is nil for a list.
	spell func([]byte, *parquet.Value) []byte
	// number is nil unless it gives what parsing that text would.
	number func(*parquet.Value) float64
}

// put sets a column of a block from a cell down.
func (c parquetColumn) put(b *block, cell int, values []parquet.Value, asNumbers bool) error {
	for k := range values {
		switch v := &values[k]; {
		case asNumbers && v.IsNull():
			b.numbers[cell] = math.NaN()
		case asNumbers:
			b.numbers[cell] = c.number(v)
			b.cells[cell].end = 1 // it is not blank
		case !v.IsNull():
			room := cap(b.text)
			b.cells[cell] = b.text.end(c.spell(b.text, v))
			if cap(b.text) > room { // a dictionary can repeat a long text in every row
				if err := memory.Check(restOfTable, 2*float64(cap(b.text))); err != nil {
					return err
				}
			}
		}
		cell += b.width
	}
	return nil
}

func newParquetColumn(leaf parquet.LeafColumn) parquetColumn {
	c := parquetColumn{place: leaf.ColumnIndex}
	if leaf.MaxRepetitionLevel > 0 {
		return c
	}
	if logical := leaf.Node.Type().LogicalType(); logical != nil {
		c.spell = logicalSpeller(logical)
		if c.spell != nil {
			return c
		}
	}
	c.spell = spellPhysical
	switch leaf.Node.Type().Kind() {
	case parquet.Double:
		c.number = func(v *parquet.Value) float64 { return v.Double() }
	case parquet.ByteArray:
		c.spell = spellBytes
	case parquet.Int32, parquet.Int64:
		c.number = func(v *parquet.Value) float64 { return float64(integer(v)) }
	}
	return c
}

// logicalSpeller returns nil for a type that means no more than it stores.
func logicalSpeller(logical *format.LogicalType) func([]byte, *parquet.Value) []byte {
	switch kind := logical.Value.(type) {
	case *format.DateType:
		return func(text []byte, v *parquet.Value) []byte {
			return appendTime(text, time.Unix(int64(v.Int32())*secondsPerDay, 0))
		}
	case *format.TimeType:
		return func(text []byte, v *parquet.Value) []byte {
			return instant(v, kind.Unit).AppendFormat(text, time.TimeOnly)
		}
	case *format.TimestampType:
		if kind.IsAdjustedToUTC {
			return func(text []byte, v *parquet.Value) []byte {
				return instant(v, kind.Unit).AppendFormat(text, time.RFC3339Nano)
			}
		}
		return func(text []byte, v *parquet.Value) []byte { return appendTime(text, instant(v, kind.Unit)) }
	case *format.DecimalType:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(kind.Scale, 400))), nil)
		return func(text []byte, v *parquet.Value) []byte {
			return append(text, new(big.Rat).SetFrac(unscaled(v), unit).FloatString(int(min(kind.Scale, 400)))...)
		}
	case *format.IntType:
		if !kind.IsSigned {
			return func(text []byte, v *parquet.Value) []byte {
				return strconv.AppendUint(text, v.Uint64()&(1<<kind.BitWidth-1), 10)
			}
		}
	case *format.UUIDType:
		return func(text []byte, v *parquet.Value) []byte { return hex.AppendEncode(text, v.ByteArray()) }
	}
	return nil
}

func spellPhysical(text []byte, v *parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(text, integer(v), 10)
	case parquet.Float:
		return strconv.AppendFloat(text, float64(v.Float()), 'g', -1, 32)
	case parquet.Double:
		return textio.AppendFloat(text, v.Double())
	case parquet.Int96:
		words := v.Int96()
		return appendTime(
			text, time.Unix((int64(words[2])-julianEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0])),
		)
	}
	return spellBytes(text, v)
}

func spellBytes(text []byte, v *parquet.Value) []byte {
	cell := v.ByteArray()
	if n := len(cell); n > 0 && (!ordinary(cell[0]) || !ordinary(cell[n-1])) {
		cell = bytes.TrimSpace(cell)
	}
	return append(text, cell...)
}

func integer(v *parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func instant(v *parquet.Value, unit format.TimeUnit) time.Time {
	tick := int64(unit.Value.Duration())
	perSecond := int64(time.Second) / tick
	return time.Unix(integer(v)/perSecond, integer(v)%perSecond*tick).UTC()
}

// unscaled returns a decimal's digits. Long ones are big-endian two's complement.
func unscaled(v *parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(integer(v))
	}
	data := v.ByteArray()
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}
