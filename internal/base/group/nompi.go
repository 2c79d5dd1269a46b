//go:build !mpi

package group

import "errors"

// Library names the MPI library of this build, or is empty.
func Library() string { return "" }

// Join returns the group of the processes that a launcher has started: nil if this
// one is alone. The caller must end it with Leave or Abort.
func Join() (*Group, error) {
	if n, _ := Launched(); n > 1 {
		return nil, errors.New(
			"this build has no MPI, so the launcher's processes would each repeat the whole job; " +
				"build with: go build -tags mpi ./cmd/polyad, or set POLYAD_MPI=off if each has a job of its own")
	}
	return nil, nil
}

// Leave waits for all processes to leave.
func (g *Group) Leave() {}

// Abort ends all processes with an exit status.
func (g *Group) Abort(int) {}
