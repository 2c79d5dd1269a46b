package report_test

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/report"
)

type inspection struct {
	Faults, Headings []string
	Figures          int
	Text             string
}

// inspect lists what is wrong with a page as the browser has laid it out.
const inspect = `(() => {
	const faults = [], root = document.documentElement;
	if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
	if (document.querySelector("script, img")) faults.push("a label became markup");
	for (const {name} of performance.getEntriesByType("resource")) faults.push("it loads " + name);
	for (const svg of document.querySelectorAll("svg")) {
		const frame = svg.getBoundingClientRect(), slack = frame.width / 300, placed = [];
		if (frame.width < 300 || frame.height < 40) faults.push("a figure has no size");
		for (const text of svg.querySelectorAll("text")) {
			const b = text.getBoundingClientRect(), name = text.textContent;
			if (b.left < frame.left || b.right > frame.right || b.top < frame.top || b.bottom > frame.bottom)
				faults.push(name + " is cut off");
			for (const [other, o] of placed) {
				const across = Math.min(b.right, o.right) - Math.max(b.left, o.left);
				const down = Math.min(b.bottom, o.bottom) - Math.max(b.top, o.top);
				if (across > slack && down > slack) faults.push(name + " covers " + other);
			}
			placed.push([name, b]);
		}
	}
	return {
		Faults: faults, Figures: document.querySelectorAll("figure > svg").length, Text: document.body.textContent,
		Headings: [...document.querySelectorAll("h2")].map(h => h.textContent),
	};
})()`

func TestPagesInChromium(t *testing.T) {
	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Program(t, "chromium")),
		chromedp.WSURLReadTimeout(time.Minute),
	)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()

	for name, c := range map[string]struct {
		page    *report.Page
		heading string
		texts   []string
	}{
		"cp":     {examplePage(t, "fluorescence"), "Residuals and leverage", []string{"emission (nm)"}},
		"nmf":    {examplePage(t, "grades"), "Clusters", []string{"NMF model of rank 6"}},
		"tucker": {tuckerPage(t), "Core", []string{"did not converge"}},
		"network": {
			networkPage(t), "Communities",
			[]string{awkwardLabels[0], "東京都渋谷区", `polyad cp 'it'\''s <b>$HOME.csv'`},
		},
		"panels": {vocabularyPage(), "All", []string{"hold-out", "µV"}},
	} {
		path := filepath.Join(t.TempDir(), name+".html")
		if err := c.page.Save(path); err != nil {
			t.Fatal(err)
		}
		address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
		for _, view := range []struct {
			width int64
			font  string // in place of the figures' own
		}{{400, ""}, {1200, ""}, {1200, "serif"}, {1200, "monospace"}} {
			if err := chromedp.Do(ctx, chromedp.EmulateViewport(view.width, 800),
				chromedp.Navigate(address.String())); err != nil {
				t.Fatal(err)
			}
			setFont := `for (const t of document.querySelectorAll("text")) t.style.fontFamily = "` + view.font + `";`
			if view.font == "" {
				setFont = ""
			}
			seen := testkit.Must(chromedp.Run(ctx, chromedp.Evaluate[inspection](setFont+inspect)))
			if len(seen.Faults) > 0 || seen.Figures != len(c.page.Figures()) ||
				!slices.Contains(seen.Headings, c.heading) {
				t.Errorf("%s, %v: %d figures, headings %q, faults %q",
					name, view, seen.Figures, seen.Headings, seen.Faults)
			}
			for _, text := range c.texts {
				if !strings.Contains(seen.Text, text) {
					t.Errorf("%s does not show %q", name, text)
				}
			}
		}
	}
}
