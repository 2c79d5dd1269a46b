package eeg

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/polyad-go/polyad/tensor"
)

// A source is a burst of activity under one electrode.
type source struct {
	electrode string
	// frequency is 0 for a wave that has the same sign in every trial.
	frequency, time, duration float64
	// amplitude is by the type of trial.
	amplitude map[string]float64
}

var sources = []source{
	{"O2", 10, 700, 140, map[string]float64{"standard": 14, "target": 6}},
	{"C3", 22, 300, 90, map[string]float64{"standard": 3, "target": 9}},
	{"Pz", 0, 400, 130, map[string]float64{"standard": 5, "target": 16}},
	{"Fz", 0, 130, 45, map[string]float64{"standard": -9, "target": -9}},
}

// Simulate returns 40 noisy trials from 21 EEG channels and one for the eyes.
// Their events have the type "standard" or "target". Each holds a negative wave
// under Fz at 130 ms, a positive one under Pz at 400 ms, and bursts of random
// phase: 22 Hz under C3 at 300 ms, and 10 Hz under O2 at 700 ms.
func Simulate() (*Recording, error) {
	const rate, samples, trials = 128, 288, 40
	names := strings.Fields("Fp1 Fpz Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 Oz O2 EOG")
	x, err := newTensor([]int{len(names), samples, trials}, []tensor.Axis{{Labels: names}}, nil)
	if err != nil {
		return nil, err
	}
	r, err := FromTensor(x, rate, -750)
	if err != nil {
		return nil, err
	}
	r.Unit = "µV"
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range trials {
		kind := []string{"standard", "target"}[rng.IntN(2)]
		r.Events = append(r.Events, Event{Trial: trial, Fields: map[string]string{"type": kind}})
		addNoise(r, trial, rng)
		for _, s := range sources {
			s.add(r, trial, s.amplitude[kind]*(0.6+0.8*rng.Float64()), 2*math.Pi*rng.Float64())
		}
	}
	return r, nil
}

// addNoise gives each channel an offset, and noise that is stronger at low frequencies.
func addNoise(r *Recording, trial int, rng *rand.Rand) {
	for c := range r.Channels {
		offset, noise := 20*rng.NormFloat64(), 0.0
		for t := range r.Data.Shape()[timeMode] {
			noise = 0.7*noise + 2*rng.NormFloat64()
			r.Data.Set(offset+noise, c, t, trial)
		}
	}
}

func (s source) add(r *Recording, trial int, amplitude, phase float64) {
	bell := func(z float64) float64 { return math.Exp(-z * z / 2) }
	centre := standardPosition(s.electrode)
	for c, channel := range r.Channels {
		if channel.Position == nil {
			continue
		}
		gain := amplitude * bell(math.Hypot(channel.Position.X-centre.X, channel.Position.Y-centre.Y)/0.4)
		for t, ms := range r.Data.Axes()[timeMode].Coords {
			v := gain * bell((ms-s.time)/s.duration)
			if s.frequency > 0 {
				v *= math.Cos(2*math.Pi*s.frequency*ms/1000 + phase)
			}
			r.Data.Set(r.Data.At(c, t, trial)+v, c, t, trial)
		}
	}
}
