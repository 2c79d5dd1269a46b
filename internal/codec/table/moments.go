package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Moments are the labels of a time mode as places on one line.
type Moments struct {
	// Places holds a number for each label, and NaN for one that is missing.
	Places []float64
	// Dates says that the labels are dates, whose places are seconds since 1970.
	Dates bool
}

// ReadMoments reads labels that are all plain numbers, such as years, or all dates in
// any spelling that a column of times may have.
func ReadMoments(labels []string, dateOrder string) (Moments, error) {
	m := Moments{Places: slices.Repeat([]float64{math.NaN()}, len(labels))}
	var given []int
	var texts []string
	for i, label := range labels {
		label = strings.TrimSpace(label)
		if !IsMissing(label) {
			given = append(given, i)
			texts = append(texts, label)
		}
	}
	places, isNumbers := plainMoments(texts)
	if !isNumbers {
		var err error
		places, err = dateMoments(texts, dateOrder)
		if err != nil {
			return m, err
		}
		m.Dates = true
	}
	for k, i := range given {
		m.Places[i] = places[k]
	}
	return m, nil
}

// Label spells a place in the one way that ReadMoments reads back, whatever its neighbours.
func (m Moments) Label(place float64) string {
	if !m.Dates {
		return string(appendNumber(nil, place))
	}
	return strings.TrimSuffix(time.Unix(int64(place), 0).UTC().Format(time.DateTime), " 00:00:00")
}

// IsDate reports whether a cell is a date, with or without a time of day.
func IsDate(cell string) bool {
	var p timeParser
	cell, _ = compactDate(cell)
	_, err := p.parseTime(cell, noLine)
	return err == nil && p.dated.seen()
}

// plainMoments reads texts that are all numbers, unless they are all dates such as 20200423.
func plainMoments(texts []string) (places []float64, ok bool) {
	compact := 0
	for _, text := range texts {
		number, isNumber := Number(text)
		if !isNumber || math.IsInf(number, 0) {
			return nil, false
		}
		if _, isDate := compactDate(text); isDate {
			compact++
		}
		places = append(places, number)
	}
	return places, compact == 0 || compact < len(texts)
}

// compactDate respells a date such as 20200423, if its year is a likely one.
func compactDate(text string) (string, bool) {
	date, err := time.Parse("20060102", text)
	if err != nil || date.Year() < 1800 || date.Year() > 2200 {
		return text, false
	}
	return date.Format(time.DateOnly), true
}

func dateMoments(texts []string, dateOrder string) ([]float64, error) {
	var p timeParser
	times := make([]int64, len(texts))
	for i, text := range texts {
		text, _ = compactDate(text)
		var err error
		times[i], err = p.parseTime(text, noLine)
		if err != nil {
			return nil, err
		}
	}
	if err := p.settle(times, dateOrder); err != nil {
		return nil, err
	}
	if !p.dated.seen() {
		return nil, fmt.Errorf("%.40q has no date", texts[0])
	}
	places := make([]float64, len(times))
	for i, seconds := range times {
		places[i] = float64(seconds)
	}
	return places, nil
}
