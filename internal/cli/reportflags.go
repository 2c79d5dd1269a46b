package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/internal/base/atomicfile"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// reportFlags say where a page and its figures go. A command registers them,
// calls check before its work, and then save if they are wanted.
type reportFlags struct {
	page, figures string
	format        report.Format
}

// reportBytes is more than a page or its figures take.
const reportBytes = 4 << 20

// register names the page's flag as given: "report" or "output".
func (f *reportFlags) register(cmd *cobra.Command, name string, filters ...filter) {
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.page, name, "draw the results on one page, `FILE.html`")
		outputVar(set, &f.figures, "figures", "save each figure of the page in `FOLDER`")
		choiceVar(
			set,
			&f.format,
			"figure-format",
			"the format of --figures (default svg)",
			report.SVG,
			report.PNG,
			report.PDF,
		)
	}, filters...)
}

func (f *reportFlags) wanted() bool { return f.page != "" || f.figures != "" }

// check returns an error if the outputs cannot be written, or would replace an input.
func (f *reportFlags) check(s *session) error {
	if f.figures == "" && f.format != "" {
		return usagef("--figure-format needs --figures")
	}
	if f.figures != "" {
		if err := atomicfile.CheckFolder(f.figures, reportBytes); err != nil {
			return err
		}
	}
	if f.page == "" {
		return nil
	}
	if extension := strings.ToLower(filepath.Ext(f.page)); extension != ".html" && extension != ".htm" {
		return usagef("the page %s must end in .html; --figures saves SVG, PNG or PDF", f.page)
	}
	return atomicfile.Check(f.page, reportBytes, s.inputs...)
}

func (f *reportFlags) save(s *session, page *report.Page) error {
	s.protect()
	if f.page != "" {
		if err := page.Save(f.page); err != nil {
			return err
		}
		s.notef("Saved the report in %s.", f.page)
	}
	if f.figures != "" {
		if err := page.SaveFigures(f.figures, cmp.Or(f.format, report.SVG)); err != nil {
			return err
		}
		s.notef("Saved %s in %s.", spell.Count(len(page.Figures()), "figure"), f.figures)
	}
	return nil
}

// saveModel saves the page of a model, if one is wanted, with the warnings so
// far and with any further sections after its summary.
func (f *reportFlags) saveModel(
	ctx context.Context, s *session, m *model.Model, options report.Options, sections ...report.Section,
) error {
	if !f.wanted() {
		return nil
	}
	options.Warnings = s.warnings
	page, err := report.New(ctx, m, options)
	if err != nil {
		return err
	}
	page.Insert(sections...)
	return f.save(s, page)
}
