package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/polyad-go/polyad/internal/base/memory"
)

var errParquetDamaged = errors.New("the Parquet file is truncated or damaged")

// checkFooter refuses a file that would exhaust the memory or the stack of the
// library, which believes the sizes in the footer.
func checkFooter(file *io.SectionReader) error {
	var trailer [8]byte // the footer's length, and the magic word
	end := file.Size() - int64(len(trailer))
	if _, err := file.ReadAt(trailer[:], end); err != nil || string(trailer[4:]) != "PAR1" {
		return nil // the library says what is wrong
	}
	var footer struct {
		Schema []format.SchemaElement `thrift:"2,required"`
	}
	if _, err := decodeThrift(file, end-int64(binary.LittleEndian.Uint32(trailer[:])), &footer); err != nil {
		return err
	}
	for _, node := range footer.Schema {
		if int(node.NumChildren.V) > len(footer.Schema) {
			return errParquetDamaged
		}
	}
	return nil
}

// checkPages is checkFooter for the sizes in the headers of a column's pages.
func checkPages(file *io.SectionReader, column *format.ColumnMetaData) error {
	bytes, err := largestPage(file, column)
	const usualPage = 4 << 20 // a thread holds one at a time, so such pages do not add up
	if err != nil || bytes <= usualPage {
		return err
	}
	return memory.Check("its pages", 4*bytes) // the page as read and as decoded, and its dictionary
}

// largestPage returns the most bytes that a page of a column unpacks to.
func largestPage(file *io.SectionReader, column *format.ColumnMetaData) (bytes float64, err error) {
	at := column.DataPageOffset
	if column.DictionaryPageOffset != 0 {
		at = column.DictionaryPageOffset
	}
	for end := at + column.TotalCompressedSize; at < end; {
		var page format.PageHeader
		at, err = decodeThrift(file, at, &page)
		if err != nil {
			return 0, err
		}
		at += int64(page.CompressedPageSize)
		if page.CompressedPageSize < 0 || at > file.Size() {
			return 0, errParquetDamaged
		}
		values := max(
			page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues,
		)
		bytes = max(bytes, float64(page.UncompressedPageSize), 8*float64(values))
	}
	return bytes, nil
}

// decodeThrift decodes the structure at an offset, once all that it claims to
// hold has been found to be there, and returns where it ends.
func decodeThrift(file *io.SectionReader, offset int64, into any) (end int64, err error) {
	if offset < 0 {
		return 0, errParquetDamaged
	}
	section := io.NewSectionReader(file, offset, file.Size()-offset)
	w := thriftWalk{Reader: bufio.NewReaderSize(section, 512)}
	w.protocol = new(thrift.CompactProtocol).NewReader(w.Reader)
	if w.value(thrift.STRUCT, 0) != nil {
		return 0, errParquetDamaged
	}
	read, _ := section.Seek(0, io.SeekCurrent)
	size := read - int64(w.Buffered())
	if err := memory.Check("its metadata", 3*float64(size)+100*float64(w.values)); err != nil {
		return 0, err
	}
	data := make([]byte, size)
	_, err = file.ReadAt(data, offset)
	if err != nil || thrift.Unmarshal(new(thrift.CompactProtocol), data, into) != nil {
		return 0, errParquetDamaged
	}
	return offset + size, nil
}

// A thriftWalk passes over values in Thrift's compact protocol, and counts them.
type thriftWalk struct {
	*bufio.Reader
	protocol thrift.Reader
	values   int
}

func (w *thriftWalk) value(kind thrift.Type, depth int) (err error) {
	const maxDepth = 32
	w.values++
	if depth > maxDepth {
		return errParquetDamaged
	}
	size := 0
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		size = 1
	case thrift.DOUBLE:
		size = 8
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = w.protocol.ReadInt64()
	case thrift.BINARY:
		size, err = w.protocol.ReadLength()
	case thrift.LIST:
		list, err := w.protocol.ReadList()
		for ; list.Size > 0 && err == nil; list.Size-- {
			err = w.value(list.Type, depth+1)
		}
		return err
	case thrift.STRUCT:
		return w.fields(depth)
	default: // Parquet has no sets or maps
		return errParquetDamaged
	}
	if err == nil {
		_, err = w.Discard(size)
	}
	return err
}

func (w *thriftWalk) fields(depth int) error {
	for {
		field, err := w.protocol.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE { // the type is the value
			continue
		}
		if err := w.value(field.Type, depth+1); err != nil {
			return err
		}
	}
}
