package eeg

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func placed(names ...string) []Channel {
	channels := make([]Channel, len(names))
	for i, name := range names {
		channels[i].Name = name
	}
	placeByName(channels)
	return channels
}

func near(a, b *Position, slack float64) bool {
	return a != nil && math.Hypot(a.X-b.X, a.Y-b.Y) <= slack
}

func TestATypeOrReferenceInANameKeepsItsPosition(t *testing.T) {
	for _, name := range strings.Split("C3-LE,EEG C3-REF,C3:M2,C3A2,c3_avg,C3..,EEG_C3,C3 (EEG),C3-Cz", ",") {
		if c := placed(name, "C4-Cz")[0]; !c.IsEEG() || !near(c.Position, &Position{-0.5, 0}, 1e-9) {
			t.Errorf("%s is at %v, and EEG: %v", name, c.Position, c.IsEEG())
		}
	}
	if c := placed("C3-Cz", "Cz-C4")[0]; !near(c.Position, &Position{-0.25, 0}, 1e-9) {
		t.Errorf("a bipolar channel is at %v", c.Position)
	}
	if c := placed("C3", "C17")[0]; c.Position != nil {
		t.Errorf("plug 3 of bank C is at %v", c.Position)
	}
	if names, maps := testkit.Must(Prepare(t.Context(), readSample("named"), Options{})).Unplaced(); !maps {
		t.Errorf("%v have no place", names)
	}
}

func TestMNEsPositionsFaceTheRightWay(t *testing.T) {
	channels := readSample("mne_annotated").Channels
	for _, c := range channels[:4] {
		if !near(c.Position, standardPosition(c.Name), 0.35) { // MNE's centre lies low, between the ears
			t.Errorf("%s is at %v", c.Name, c.Position)
		}
	}
	if c := channels[4]; c.Position != nil {
		t.Errorf("%s, which is not in the montage, is at %v", c.Name, c.Position)
	}
	if p := PositionOf(0.09, 0, 0); !near(p, standardPosition("T8"), 1e-9) {
		t.Errorf("the right ear is at %v", p)
	}
}

func TestOtherSensorsAreDroppedOrNamed(t *testing.T) {
	r := readSample("sleep")
	r.Channels[7].Name = "Probe"
	p := testkit.Must(Prepare(t.Context(), r, Options{}))
	if got := channelNames(p.Channels); !slices.Equal(got, []string{"C3", "C4", "Probe"}) ||
		len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "Probe") {
		t.Errorf("kept %v, with the warnings %q", got, p.Warnings)
	}
	for _, name := range strings.Split("SpO2,EEG EKG1-REF,EEG ROC-REF,E1-M2,Chin1,ABD,Resp oro-nasal,POL DC01", ",") {
		if (Channel{Name: name}).IsEEG() {
			t.Errorf("%s is taken for EEG", name)
		}
	}
	for _, name := range strings.Fields("E1 PO3 POz Oz A1 M2 Iz EEG001 LOCAL1") {
		if !(Channel{Name: name}).IsEEG() {
			t.Errorf("%s is not taken for EEG", name)
		}
	}
}
