package eem

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
)

// ramanShift is the energy of water's O–H stretch, in cm⁻¹, as eemR takes it.
const ramanShift = 3600

// ramanLine returns the emission at which water scatters light of an excitation.
func ramanLine(excitation float64) float64 { return 1 / (1/excitation - ramanShift*1e-7) }

// A Band is the emission round a line of scatter that becomes missing.
type Band struct {
	// Width takes out line−Width < emission ≤ line+Width, as staRdom does. It
	// is 10 nm by default.
	Width float64
	// Below and Above, if either is set, take out line−Below ≤ emission ≤
	// line+Above instead, as drEEM does.
	Below, Above float64
	// Keep leaves the line in.
	Keep bool
}

const defaultWidth = 10

func (b Band) uneven() bool { return b.Below != 0 || b.Above != 0 }

// covers reports whether the band holds an emission that far above its line.
func (b Band) covers(offset float64) bool {
	if b.uneven() {
		return !b.Keep && -b.Below <= offset && offset <= b.Above
	}
	width := cmp.Or(b.Width, defaultWidth)
	return !b.Keep && -width < offset && offset <= width
}

// String describes the band, as in "±10 nm".
func (b Band) String() string {
	switch {
	case b.Keep:
		return "kept"
	case b.uneven():
		return fmt.Sprintf("−%g to +%g nm", b.Below, b.Above)
	}
	return fmt.Sprintf("±%g nm", cmp.Or(b.Width, defaultWidth))
}

// Scatter says how to remove light that was scattered, not emitted.
type Scatter struct {
	// Rayleigh and Raman hold a band for the first order and one for the second,
	// which the grating passes at twice the wavelength.
	Rayleigh, Raman [2]Band
	// Interpolate fills the bands from the emission on either side. Otherwise
	// they stay missing, and the fit leaves them out.
	Interpolate bool
}

func (s Scatter) check() error {
	for _, b := range slices.Concat(s.Rayleigh[:], s.Raman[:]) {
		if !(min(b.Width, b.Below, b.Above) >= 0) {
			return errors.New("the widths of `rayleigh` and `raman` must be 0 or more")
		}
	}
	return nil
}

func (s Scatter) covers(emission, excitation float64) bool {
	for k := range 2 {
		order := float64(k + 1)
		if s.Rayleigh[k].covers(emission-order*excitation) || s.Raman[k].covers(emission-order*ramanLine(excitation)) {
			return true
		}
	}
	return false
}

func (s Scatter) remove(m *Matrix) error {
	m.update(func(i, j int, v float64) float64 {
		if s.covers(m.Emission[i], m.Excitation[j]) {
			return math.NaN()
		}
		return v
	})
	if !s.Interpolate {
		return nil
	}
	return s.fill(m)
}

// fill interpolates the bands along emission, by a monotone cubic, which cannot overshoot
// (Bahram et al. 2006).
func (s Scatter) fill(m *Matrix) error {
	for j, excitation := range m.Excitation {
		filled, err := (&Spectrum{m.Emission, m.column(j)}).at(m.Emission, &interp.FritschButland{})
		if err != nil {
			return err
		}
		for i, emission := range m.Emission {
			if s.covers(emission, excitation) {
				m.row(i)[j] = filled[i]
			}
		}
	}
	return nil
}

// String describes the step.
func (s Scatter) String() string {
	orders := func(b [2]Band) string {
		if b[0] == b[1] {
			return b[0].String()
		}
		return fmt.Sprintf("%v, and in the second order %v", b[0], b[1])
	}
	text := fmt.Sprintf("scatter removed (Rayleigh %s; Raman %s)", orders(s.Rayleigh), orders(s.Raman))
	if s.Interpolate {
		text += " and interpolated"
	}
	return text
}
