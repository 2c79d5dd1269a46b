package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
)

func TestParquetFootersAreNotBelieved(t *testing.T) {
	for name, footer := range map[string]string{
		"a list of 2³¹ nodes": "\x15\x02\x19\xfc\xff\xff\xff\xff\x07",
		"a text of 2 GB":      "\x68\xff\xff\xff\xff\x07",
		"deep nesting":        strings.Repeat("\xfc", 1000) + strings.Repeat("\x00", 1001),
	} {
		file := append(binary.LittleEndian.AppendUint32([]byte("PAR1"+footer), uint32(len(footer))), "PAR1"...)
		if _, err := Open(bytes.NewReader(file), Options{Format: Parquet}); !errors.Is(err, errParquetDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
