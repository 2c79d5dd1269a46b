package capi

import (
	"slices"

	"github.com/polyad-go/polyad/eeg"
)

// A wireRecording is what [eeg.Recording] has besides its values.
type wireRecording struct {
	Rate float64 `json:"rate"`
	// Start is the time of the first sample, in milliseconds.
	Start    float64       `json:"start"`
	Unit     string        `json:"unit"`
	Channels []wireChannel `json:"channels"`
	Events   []eeg.Event   `json:"events"`
}

type wireChannel struct {
	Type string `json:"type"`
	// Place is as [eeg.PositionOf] takes it, and zero if it is not known.
	Place [3]float64 `json:"place"`
}

func (parts lentParts) recording(w *wireRecording, values *wireTensor) (*eeg.Recording, error) {
	x, err := parts.dense(values)
	if err != nil {
		return nil, err
	}
	r, err := eeg.FromTensor(x, w.Rate, w.Start)
	if err != nil {
		return nil, err
	}
	r.Unit = w.Unit
	r.Events = w.Events
	// As for a file, standard positions serve only if there are no others.
	placed := slices.ContainsFunc(w.Channels, func(c wireChannel) bool { return c.Place != [3]float64{} })
	for k, c := range w.Channels {
		r.Channels[k].Type = c.Type
		if placed {
			r.Channels[k].Position = eeg.PositionOf(c.Place[0], c.Place[1], c.Place[2])
		}
	}
	return r, nil
}
