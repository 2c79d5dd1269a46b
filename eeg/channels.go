package eeg

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

// A Channel is one electrode or other sensor.
type Channel struct {
	Name string
	// Type is what the file calls its signal, such as "EOG", or empty.
	Type string
	// Position is nil if it is not known.
	Position *Position
}

// A Position is a place on the scalp as seen from above, with X towards the
// right ear and Y towards the nose. Its distance from the vertex is in
// proportion to the arc, and is 1 on the circle through Fpz, T8 and Oz.
type Position struct{ X, Y float64 }

// polar returns the position at an angle in degrees, clockwise from the nose.
func polar(angle, radius float64) *Position {
	sin, cos := math.Sincos(angle * math.Pi / 180)
	return &Position{radius * sin, radius * cos}
}

// PositionOf returns the position of a point on the head, with x towards the right
// ear, y towards the nose and z up, as in MNE. It is nil for the centre or NaN.
func PositionOf(x, y, z float64) *Position {
	angle, radius, ok := toPolar(r3.Vec{X: x, Y: y, Z: z})
	if !ok {
		return nil
	}
	return polar(angle, radius)
}

func toPolar(p r3.Vec) (angle, radius float64, ok bool) {
	length := r3.Norm(p)
	angle = math.Atan2(p.X, p.Y) * 180 / math.Pi
	radius = math.Atan2(math.Hypot(p.X, p.Y), p.Z) / (math.Pi / 2)
	return angle, radius, length > 0 && !math.IsInf(length, 0)
}

// otherSignal matches the names of other sensors, in upper case.
var otherSignal = regexp.MustCompile(strings.Join([]string{
	`EOG|ECG|EKG|EMG|EXG|GSR|SPO2|SAO2|CO2|FLOW`,
	// The eyes and muscles.
	`^([HV]EO[LRU]?|[LR]OC|[LR]AT|[LR]? ?LEG|E[12]-[AM][12])(\PL|$)|^(EYE|PUPIL|GAZE|CHIN|SUBMENT)`,
	// The heart, skin and breath.
	`^(HR|IBI|PPG|BVP|BIO|THOR|THORAX|ABD|ABDO|ABDOMEN|SAT|OX)(\PL|$)`,
	`^(EDA|RESP|PLETH?|PULSE|HEART|TEMP|THERM|SNOR|NASAL|CHEST|THORACIC|ABDOMINAL|OXY)`,
	// Movement, triggers and spare inputs.
	`^(POS|POSITION|BODY|MIC|DC|ERG|LIGHT|BURSTS|SUPPR)(\PL|$)`,
	`^(ACC|GYR|TRIG|STI|STATUS|MARK|EVENT|AUX|MISC|PHOT|AUDIO|SOUND|MEG|FID)`,
}, "|"))

// IsEEG reports whether neither the channel's type nor its name says that it
// measures something else, such as the eyes, the heart, the breath or a trigger.
func (c Channel) IsEEG() bool {
	return !otherSignal.MatchString(strings.ToUpper(c.Type)) && !otherSignal.MatchString(bareName(c.Name))
}

var typeInName = regexp.MustCompile(`^(EEG|POL)[ _:-]*|[ _:-]*\(?EEG\)?$`)

// bareName returns a name in upper case, without a type such as EDF's "EEG ".
func bareName(name string) string {
	return typeInName.ReplaceAllString(strings.ToUpper(strings.TrimSpace(name)), "")
}

var (
	// derivation matches an electrode and any reference, as in Fp1-LE, C3:M2 and C3A2.
	derivation = regexp.MustCompile(`^([A-Z]+?(?:Z|\d+))\.*(?:[ _:/-]+(.+)|([AM][12]))?$`)
	// bankName matches names such as C17, of caps whose letters stand for banks of 32 plugs.
	bankName = regexp.MustCompile(`^[A-H](1[3-9]|[23]\d)$`)
)

// placeByName gives the channels their places in the 10-10 system, or none. A
// channel lies at its electrode if the reference is off the scalp or common to
// all, and a bipolar one lies midway between its two.
func placeByName(channels []Channel) {
	electrodes, references := make([]*Position, len(channels)), make([]*Position, len(channels))
	distinct := map[Position]bool{}
	banks := false
	for i, c := range channels {
		parts := derivation.FindStringSubmatch(bareName(c.Name))
		if parts == nil {
			continue
		}
		banks = banks || bankName.MatchString(parts[1])
		electrodes[i], references[i] = standardPosition(parts[1]), standardPosition(parts[2])
		if electrodes[i] != nil && references[i] != nil {
			distinct[*references[i]] = true
		}
	}
	for i, at := range electrodes {
		switch {
		case banks:
			at = nil
		case at != nil && references[i] != nil && len(distinct) > 1:
			middle := r3.Add(onSphere(*at), onSphere(*references[i]))
			at = PositionOf(middle.X, middle.Y, middle.Z)
		}
		channels[i].Position = at
	}
}

var (
	standardName = regexp.MustCompile(`^([A-Z]+?)(Z|[1-9]|10)\.*$`)
	// standardRows counts tenths of the arc from nasion to inion, from the vertex.
	standardRows = map[string]float64{
		"N": -5, "FP": -4, "AF": -3, "F": -2, "FC": -1, "FT": -1, "C": 0, "T": 0,
		"CP": 1, "TP": 1, "P": 2, "PO": 3, "O": 4, "I": 5,
	}
	oldNames = strings.NewReplacer("T3", "T7", "T4", "T8", "T5", "P7", "T6", "P8")
)

// standardPosition places a name of the 10-10 system on a sphere (Oostenveld
// and Praamstra 2001), or returns nil. A row runs in four equal steps from the
// midline to the circle through Fpz and T8.
func standardPosition(name string) *Position {
	parts := standardName.FindStringSubmatch(oldNames.Replace(bareName(name)))
	if parts == nil {
		return nil
	}
	row, ok := standardRows[parts[1]]
	if !ok {
		return nil
	}
	number, _ := strconv.Atoi(parts[2]) // Z is 0
	side := float64(1 - 2*(number%2))   // odd numbers are on the left
	steps := float64((number + 1) / 2)
	end := 90 + 18*row
	switch {
	case number == 0:
		return &Position{0, -row / 4}
	case math.Abs(row) >= 4: // Fp1, O2 and the like lie on the circle or below it
		return polar(side*(90+math.Copysign(90-18*steps, row)), math.Abs(row)/4)
	case steps >= 4:
		return polar(side*end, steps/4)
	default:
		p := alongArc(onSphere(Position{0, -row / 4}), onSphere(*polar(end, 1)), steps/4)
		return PositionOf(side*p.X, p.Y, p.Z)
	}
}

func onSphere(p Position) r3.Vec {
	radius := math.Hypot(p.X, p.Y)
	sin, cos := math.Sincos(radius * math.Pi / 2)
	if radius == 0 {
		return r3.Vec{Z: 1}
	}
	return r3.Vec{X: sin * p.X / radius, Y: sin * p.Y / radius, Z: cos}
}

// alongArc goes a share of the way from a to b, on the circle that also passes
// through b's mirror image on the other side of the head.
func alongArc(a, b r3.Vec, share float64) r3.Vec {
	normal := r3.Unit(r3.Cross(r3.Sub(b, a), r3.Vec{X: 1}))
	centre := r3.Scale(r3.Dot(a, normal), normal)
	from, to := r3.Sub(a, centre), r3.Sub(b, centre)
	return r3.Add(centre, r3.Rotate(from, share*math.Acos(r3.Cos(from, to)), r3.Cross(from, to)))
}
