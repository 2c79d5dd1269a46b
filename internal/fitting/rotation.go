package fitting

import "github.com/polyad-go/polyad/tensor"

// FreeRotation is the reason to give where [Rotates] holds.
const FreeRotation = "the components of a matrix with no constraint can be rotated at will"

// Rotates reports whether nothing settles the components of a CP fit with those options.
func Rotates(x tensor.Tensor, o *Options) bool {
	return len(x.Shape()) == 2 && o.AnyConstraint() == 0 && o.L1 <= 0 &&
		(o.Loss == nil || !o.Loss.Domain().NonNegative)
}
