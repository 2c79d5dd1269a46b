package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/nfp"

	"github.com/polyad-go/polyad/internal/base/memory"
)

// A workbook is the parts of an Excel file that say what its sheets' cells mean
// (ECMA-376, part 1, section 18). Excelize, which writes our workbooks, gives a cell's
// type only after loading its whole sheet at many times the cost.
type workbook struct {
	files map[string]*zip.File // by their names in lower case
	// links holds the workbook's links to its other parts.
	links []link

	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`

	strings []string
	styles  []Type // what a number stands for in each style
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openWorkbook(file *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, err
	}
	w := &workbook{files: map[string]*zip.File{}}
	for _, f := range archive.File {
		w.files[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
	}
	w.links, err = w.linksOf("")
	if err != nil {
		return nil, err
	}
	main := w.partOfType("officeDocument")
	w.links, err = w.linksOf(main)
	if err != nil {
		return nil, err
	}
	return w, w.decode(main, w)
}

// read hands over a part's XML, if there is memory for so many times its size.
func (w *workbook) read(name string, cost float64, use func(*xml.Decoder) error) error {
	f := w.files[strings.ToLower(name)]
	if f == nil {
		return fmt.Errorf("it lacks the part %q", name)
	}
	if err := memory.Check("the workbook", cost*float64(f.UncompressedSize64)); err != nil {
		return err
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return use(xml.NewDecoder(r))
}

func (w *workbook) decode(name string, into any) error {
	return w.read(name, 32, func(d *xml.Decoder) error { return d.Decode(into) })
}

// stream hands over each token of a part that may be large.
func (w *workbook) stream(name string, use func(xml.Token) error) error {
	return w.read(name, 4, func(d *xml.Decoder) error {
		for {
			token, err := d.RawToken()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil {
				err = use(token)
			}
			if err != nil {
				return err
			}
		}
	})
}

// linksOf returns the links of a part, or of the file for "", with whole paths.
func (w *workbook) linksOf(name string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	folder, file := path.Split(name)
	err := w.decode(folder+"_rels/"+file+".rels", &list)
	for k, l := range list.Links {
		target, isWhole := strings.CutPrefix(l.Target, "/")
		if !isWhole {
			target = path.Join(folder, target)
		}
		list.Links[k].Target = target
	}
	return list.Links, err
}

// part returns the name of the first linked part that is wanted, or "".
func (w *workbook) part(wanted func(link) bool) string {
	if k := slices.IndexFunc(w.links, wanted); k >= 0 {
		return w.links[k].Target
	}
	return ""
}

func (w *workbook) partOfType(kind string) string {
	return w.part(func(l link) bool { return path.Base(l.Type) == kind })
}

// readStrings reads the texts that cells refer to by number.
func (w *workbook) readStrings() error {
	name := w.partOfType("sharedStrings")
	if name == "" {
		return nil
	}
	var text cellText
	return w.stream(name, func(token xml.Token) error {
		text.see(token)
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			w.strings = append(w.strings, text.take())
		}
		return nil
	})
}

// A cellText collects what the elements of a value or a string hold, but not the
// guides to pronunciation that Japanese workbooks put among them.
type cellText struct {
	text             []byte
	inside, phonetic bool
}

func (c *cellText) see(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		c.phonetic = c.phonetic || token.Name.Local == "rPh"
		c.inside = !c.phonetic && (token.Name.Local == "v" || token.Name.Local == "t")
	case xml.EndElement:
		c.phonetic = c.phonetic && token.Name.Local != "rPh"
		c.inside = false
	case xml.CharData:
		if c.inside {
			c.text = append(c.text, token...)
		}
	}
}

// escapedCharacter matches a character that XML cannot hold, such as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// take returns the text so far, and starts another.
func (c *cellText) take() string {
	text := string(c.text)
	c.text = c.text[:0]
	if strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
			code, _ := strconv.ParseUint(escaped[2:6], 16, 16) // the pattern admits only digits
			return strings.Trim(string(rune(code)), "\x00")
		})
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return strings.TrimSpace(text)
}

// readStyles finds the styles that show numbers as dates or durations.
func (w *workbook) readStyles() error {
	name := w.partOfType("styles")
	if name == "" {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Formats []numberFormat `xml:"numFmts>numFmt"`
		Styles  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := w.decode(name, &sheet); err != nil {
		return err
	}
	custom := map[int]Type{}
	for _, f := range sheet.Formats {
		custom[f.ID] = typeOfFormat(f.Code)
	}
	for _, style := range sheet.Styles {
		kind, ok := custom[style.ID]
		if !ok {
			kind = typeOfBuiltInFormat(style.ID)
		}
		w.styles = append(w.styles, kind)
	}
	return nil
}

// typeOfFormat goes by the section for positive numbers.
func typeOfFormat(code string) Type {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	kind := Float
	for _, section := range sections[:min(1, len(sections))] {
		for _, token := range section.Items {
			if token.TType == nfp.TokenTypeElapsedDateTimes {
				return Duration
			}
			if token.TType == nfp.TokenTypeDateTimes && strings.ContainsAny(token.TValue, "ymdhsYMDHS") {
				kind = Timestamp
			}
		}
	}
	return kind
}

// typeOfBuiltInFormat follows section 18.8.30.
func typeOfBuiltInFormat(id int) Type {
	switch {
	case id == 46:
		return Duration
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 45 && id <= 47, id >= 50 && id <= 58:
		return Timestamp
	}
	return Float
}
