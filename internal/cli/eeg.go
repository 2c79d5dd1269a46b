package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/report"
)

// An eegJob is one run of the command eeg.
type eegJob struct {
	preparedFit
	eegFlags
	components []eeg.Component
}

func eegCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eeg FILE",
		Short: "Decompose EEG into scalp maps, spectra and time courses",
		Long: `Fit a CP model to EEG: to channel × time × trial, or with --wavelet to the
amplitudes of channel × frequency × time × trial. Channels that are not EEG are
dropped and named. Any flag that describes the wavelets implies --wavelet.
Wavelets' maps and spectra are nonnegative, and signed values are fitted with
--l2 0.01, which keeps components from cancelling each other.

FILE is an EEGLAB .set file, example:eeg for a simulated one, or with --rate an
array of channel × time (× trial (× subject)). Name an array's channels with
--axis 1=FILE: those of the 10-10 system get their places on the scalp.`,
		Example: `  polyad eeg example:eeg --rank 2 --group type --report waves.html
  polyad eeg example:eeg --freqs 6:40 --rank 2 --baseline -500:-100 --json`,
		Args: arguments(1, 1),
	}
	var j eegJob
	j.eegFlags.register(cmd)
	j.preparedFit.register(s, cmd, "tensor")
	j.explain = j.describe
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := j.read(j.load, args[0]); err != nil {
			return err
		}
		j.defaults, j.samples = j.prepared.FitOptions(), len(j.prepared.Tensor.Shape())-1
		return j.run(j.prepared.Steps)
	}
	return cmd
}

func (j *eegJob) describe(_ context.Context, result *cp.Result, f *fitted) (err error) {
	j.components, err = j.prepared.Describe(result.Model)
	if err != nil {
		return err
	}
	f.add(j.object(), j.summary, func() []report.Section { return j.prepared.Sections(j.components) })
	f.ownComponents = true
	return nil
}

func (j *eegJob) object() object {
	var components []object
	for _, c := range j.components {
		groups := []object{}
		for _, g := range c.Groups {
			groups = append(
				groups,
				object{"name": g.Name, "count": len(g.Members), "mean": g.Mean, "standard_error": g.Error},
			)
		}
		components = append(
			components,
			object{"channel": c.Channel, "frequency": c.Frequency, "time": c.Time, "size": c.Size, "groups": groups},
		)
	}
	return object{"unit": j.prepared.Unit, "steps": j.prepared.Steps, "components": components}
}

func (j *eegJob) summary(p *page) {
	header := []any{"Component", "Channel", "Frequency", "Time", "Size"}
	if j.prepared.Groups != nil {
		header = append(header, "Strength by group (mean ± standard error)")
	}
	p.row()
	p.row(header...)
	for r, c := range j.components {
		row := []any{
			r + 1,
			shorten(c.Channel),
			fmt.Sprintf("%.1f Hz", c.Frequency),
			fmt.Sprintf("%.0f ms", c.Time),
			strings.TrimSpace(fmt.Sprintf("%+.4g %s", c.Size, j.prepared.Unit)),
		}
		var groups []string
		for _, g := range c.Groups {
			groups = append(groups, fmt.Sprintf("%s: %.2f ± %.2f", shorten(g.Name), g.Mean, g.Error))
		}
		if groups != nil {
			row = append(row, strings.Join(groups, ", "))
		}
		p.row(row...)
	}
}
