package native

import "github.com/polyad-go/polyad/model"

const formatName = "polyad"

// The versions of the format. A file has the earliest whose readers cannot mistake it.
const (
	firstVersion = 1
	// secondVersion adds the steps normalise and clr, and the bounds and overrides of predictions.
	secondVersion = 2

	latestVersion = secondVersion
)

// A stamp is the part of the metadata that no later version will change.
type stamp struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
}

// versionFor returns the version of a model's file. A reader passes over the parts that it
// does not know, so one that changes the predictions needs a new version. A new kind,
// link or transform needs none, since readers refuse those by name.
func versionFor(m *model.Model) int {
	p := m.Preprocessing
	if m.Bounds != nil || m.HasOverrides() || m.LostOverrides() || p != nil && len(p.Normalise)+len(p.CLR) > 0 {
		return secondVersion
	}
	return firstVersion
}
