package polyad

import (
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

func title(axis tensor.Axis, i int, base model.IndexBase) string { return base.Title(axis, i) }
func key(axis tensor.Axis, i int, base model.IndexBase) string   { return base.Label(axis, i) }

func shorten(label string) string { return spell.Short(label, shownRunes) }
