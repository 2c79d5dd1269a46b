package capi

import (
	"encoding/json"
	"errors"
	"sync"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/recommend"
)

// recommenders holds those that have been prepared, by the caller's numbers.
var recommenders sync.Map

// A recommenderCall prepares a recommender of a Model, drops one, or else asks one for a list.
type recommenderCall struct {
	Number  int               `json:"number"`
	Model   *wireModel        `json:"model"`
	Options recommend.Options `json:"options"`
	Drop    bool              `json:"drop"`
	Request recommend.Request `json:"request"`
	// Top, if not nil, is the length of the list, for which 0 does not mean the default.
	Top *int `json:"top"`
	// Like, if not nil, asks for the items nearest to that one.
	Like *string `json:"like"`
}

// findRecommenderCall returns nil for any other message.
func findRecommenderCall(parts lentParts) *recommenderCall {
	var head struct {
		Recommender *recommenderCall `json:"recommender"`
	}
	_ = json.Unmarshal(parts[0], &head) // readRequest reports a head that is damaged
	return head.Recommender
}

func (c *recommenderCall) run(parts lentParts, w *replyWriter) (err error) {
	switch {
	case c.Drop:
		recommenders.Delete(c.Number)
	case c.Model != nil:
		err = c.prepare(parts)
	default:
		err = c.list(w)
	}
	if err != nil {
		return errors.New(spell.Options(err.Error(), Spell))
	}
	return nil
}

func (c *recommenderCall) prepare(parts lentParts) error {
	m, err := parts.model(c.Model)
	if err != nil {
		return err
	}
	recommender, err := recommend.New(m, c.Options)
	if err == nil {
		recommenders.Store(c.Number, recommender)
	}
	return err
}

// list replies with the suggestions as the facts.
func (c *recommenderCall) list(w *replyWriter) error {
	found, ok := recommenders.Load(c.Number)
	if !ok {
		return errors.New("the recommender was not prepared in this process")
	}
	if c.Top != nil {
		if *c.Top < 1 {
			return errors.New("`top` must be at least 1")
		}
		c.Request.Top = *c.Top
	}
	recommender := found.(*recommend.Recommender)
	answer := recommender.Recommend
	if c.Like != nil {
		answer = func(r recommend.Request) (*recommend.List, error) { return recommender.Similar(*c.Like, r) }
	}
	list, err := answer(c.Request)
	if err != nil {
		return err
	}
	for _, warning := range list.Warnings() {
		w.warn(spell.Options(warning, Spell))
	}
	facts, err := json.Marshal(list.Suggestions)
	w.Facts = w.addPart(facts)
	return err
}
