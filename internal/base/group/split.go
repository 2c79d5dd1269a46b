package group

// A Split says how a tensor is shared: each process holds consecutive slices of
// one mode, with their rows of its factor. Of every other factor it holds all rows, or
// those that it owns. A nil Split is a tensor that one process holds whole.
type Split struct {
	Group *Group
	// Shape is the whole tensor's. This process's slices of Mode begin at First.
	Shape       []int
	Mode, First int
	// Owners holds, for each mode, the owners of its factor's rows or nil. It may be empty.
	Owners []*Rows
}

// All returns the group.
func (s *Split) All() *Group {
	if s == nil {
		return nil
	}
	return s.Group
}

// Cuts reports whether a mode is the one that is shared out.
func (s *Split) Cuts(mode int) bool { return s != nil && mode == s.Mode }

// OverRows returns the group over which a sum over a factor's rows is spread.
func (s *Split) OverRows(mode int) *Group {
	if !s.Cuts(mode) && !s.Rows(mode).Owned() {
		return nil
	}
	return s.Group
}

// Rows returns how the processes share a factor: nil if no cells but this process's add
// to the rows that it holds.
func (s *Split) Rows(mode int) *Rows {
	switch {
	case s.OverData(mode) == nil:
		return nil
	case mode < len(s.Owners) && s.Owners[mode] != nil:
		return s.Owners[mode]
	}
	return &Rows{Group: s.Group}
}

// OverData returns the group over which a sum over one slice's cells is spread.
func (s *Split) OverData(mode int) *Group {
	if s.Cuts(mode) {
		return nil
	}
	return s.All()
}
