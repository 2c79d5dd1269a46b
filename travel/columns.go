package travel

// Columns names the columns of trips and links, or gives their numbers from 1.
// Those left empty are as in DefaultColumns.
type Columns struct {
	Trip, Vehicle, Link, Enter, Seconds string
	// Region is a column of the links' table, which may lack the default one.
	Region string
	// Features lists the columns of the links' table that describe a link. By
	// default all do that hold numbers or a few kinds.
	Features []string
}

// DefaultColumns returns the usual names.
func DefaultColumns() Columns {
	return Columns{
		Trip:    "trip",
		Vehicle: "vehicle_id",
		Link:    "link_id",
		Enter:   "enter_time",
		Seconds: "seconds",
		Region:  "region",
	}
}
