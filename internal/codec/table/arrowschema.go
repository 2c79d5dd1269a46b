package table

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// An arrowField is what Arrow's schema says of a column that Parquet's cannot.
type arrowField struct {
	zone         string
	durationTick time.Duration
	ordered      bool
	// period is the frequency of a pandas period, such as "M".
	period string
}

// The places of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader     = 2
	schemaFields      = 1
	fieldName         = 0
	fieldTypeTag      = 2
	fieldType         = 3
	fieldDictionary   = 4
	fieldMetadata     = 6
	dictionaryOrdered = 2
	timestampZone     = 1
	durationUnit      = 0
	pairKey           = 0
	pairValue         = 1
)

// The tags of the union Type.
const (
	arrowTimestamp = 10
	arrowDuration  = 18
)

// arrowUnits is the enumeration TimeUnit.
var arrowUnits = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// readArrowSchema returns, by name, the fields of the schema that Arrow's writers store
// in a file's metadata. It panics if that is damaged.
func readArrowSchema(file *parquet.File) (map[string]arrowField, error) {
	fields := map[string]arrowField{}
	encoded, ok := file.Lookup("ARROW:schema")
	if !ok {
		return fields, nil
	}
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, fmt.Errorf("its Arrow schema is damaged: %w", err)
	}
	// The message follows its length and, since Arrow 0.15, a word of ones.
	if flatbuffers.GetInt32(message) == -1 {
		message = message[4:]
	}
	message = message[4:]
	root := flatTable{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}
	schema, _ := root.child(messageHeader)
	for _, field := range schema.children(schemaFields) {
		fields[field.text(fieldName)] = readArrowField(field)
	}
	return fields, nil
}

func readArrowField(field flatTable) (f arrowField) {
	kind, _ := field.child(fieldType)
	switch field.GetByteSlot(slot(fieldTypeTag), 0) {
	case arrowTimestamp:
		f.zone = kind.text(timestampZone)
	case arrowDuration:
		const milliseconds = 1 // the default
		f.durationTick = arrowUnits[kind.GetInt16Slot(slot(durationUnit), milliseconds)]
	}
	if dictionary, ok := field.child(fieldDictionary); ok {
		f.ordered = dictionary.GetBoolSlot(slot(dictionaryOrdered), false)
	}
	metadata := map[string]string{}
	for _, pair := range field.children(fieldMetadata) {
		metadata[pair.text(pairKey)] = pair.text(pairValue)
	}
	var period struct{ Freq string }
	if metadata["ARROW:extension:name"] == "pandas.period" &&
		json.Unmarshal([]byte(metadata["ARROW:extension:metadata"]), &period) == nil {
		f.period = period.Freq
	}
	return f
}

// A flatTable is a table of FlatBuffers whose fields are found by their places.
type flatTable struct{ flatbuffers.Table }

// slot returns where a field's offset is kept, after the two sizes of a table.
func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t flatTable) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(field)))
}

func (t flatTable) tableAt(place flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(place)}}
}

func (t flatTable) text(field int) string {
	if offset := t.offset(field); offset != 0 {
		return t.String(t.Pos + offset)
	}
	return ""
}

func (t flatTable) child(field int) (flatTable, bool) {
	if offset := t.offset(field); offset != 0 {
		return t.tableAt(t.Pos + offset), true
	}
	return flatTable{}, false
}

func (t flatTable) children(field int) (tables []flatTable) {
	if offset := t.offset(field); offset != 0 {
		for k := range t.VectorLen(offset) {
			tables = append(tables, t.tableAt(t.Vector(offset)+flatbuffers.UOffsetT(4*k)))
		}
	}
	return tables
}
