package cp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/fitting"
)

// What several processes can do together. Options go by their recorded names.
var (
	sharedMethods = []Method{
		Auto,
		ALS,
		GaussNewton,
		HALS,
		ActiveSet,
		ProjectedGradient,
		Multiplicative,
		LBFGS,
		NCG,
		SGD,
		Adam,
	}
	sharedOptions = strings.Fields(
		`method step batch divergence constraint constraints l2 l1 smoothness zero_weight preprocess
		init fix order starts seed tol target_error target_objective max_iter threads`,
	)
)

// checkShared refuses what a fit on several processes does not cover.
func (o *Options) checkShared() error {
	const reason = "runs on a single process only"
	switch {
	case o.Method != "" && !slices.Contains(sharedMethods, o.Method):
		return fitting.Refuse("method", "%s %s", o.Method, reason)
	case o.Init == SVD:
		return fitting.Refuse("init", "%s %s", o.Init, reason)
	case len(o.Preprocess.Center) > 0:
		return fitting.Refuse("center", reason)
	case len(o.Preprocess.Scale) > 0:
		return fitting.Refuse("scale", reason)
	}
	var given map[string]any
	text, err := json.Marshal(o)
	if err == nil {
		err = json.Unmarshal(text, &given)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(sharedOptions, name) {
			return fitting.Refuse(strings.ReplaceAll(name, "_", "-"), reason)
		}
	}
	return err
}
