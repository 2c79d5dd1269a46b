package fitting

import (
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
)

// rowsPerOwner is how many rows a mode must have for each process. Fewer are summed
// sooner than they are exchanged.
const rowsPerOwner = 100

// ShareRows gives an owner to each row of the long modes that are not cut, if they allow
// it and the cells are listed. From then on the engine's factors have the rows that this
// process owns, and the entries count the rows that it touches.
func (j *Job) ShareRows(allows func(mode int) bool) error {
	d, c := j.Data, &j.Compaction
	x, listed := d.Tensor.(Listed)
	processes := d.Split.All()
	if !listed || processes.Size() == 1 {
		return nil
	}
	split := *d.Split
	split.Owners = make([]*group.Rows, len(c.whole))
	c.touched = make([]int, len(c.whole))
	for mode, size := range c.Shape(d.Shape()) {
		if split.Cuts(mode) || size < rowsPerOwner*processes.Size() || !allows(mode) {
			continue
		}
		touched, renumber := c.touchedRows(mode, x.Cells().Index[mode])
		rows, owned, err := processes.Assign(touched, c.whole[mode])
		if err != nil {
			return err
		}
		if processes.Any(len(owned) == 0) {
			continue
		}
		split.Owners[mode] = rows
		c.touched[mode] = len(touched)
		c.renumber[mode] = renumber
		c.kept[mode] = make([]int, len(owned))
		for k, row := range owned {
			c.kept[mode][k] = int(row)
		}
	}
	d.Split = &split
	c.split = &split
	return nil
}

// touchedRows returns the rows of a mode that this process's cells touch, and each row's
// place among them. Empty slices that the mode keeps are dealt to the processes in turn.
func (c Compaction) touchedRows(mode int, index []int32) (touched, places []int32) {
	processes := c.split.All()
	marks := usedSlices(index, c.whole[mode])
	if c.kept[mode] == nil {
		for i, mark := range processes.Max(slices.Clone(marks)) {
			if mark == 0 && i%processes.Size() == processes.Rank() {
				marks[i] = 1
			}
		}
	}
	places = make([]int32, len(marks))
	for i, mark := range marks {
		places[i] = int32(len(touched))
		if mark > 0 {
			touched = append(touched, int32(i))
		}
	}
	return touched, places
}
