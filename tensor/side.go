package tensor

// A Side is a matrix that says more about the modes of a tensor. Its rows are
// matched to a mode as [Align] does.
type Side struct {
	// Modes holds the mode that its rows stand for. With a second mode, its
	// columns stand for that one; otherwise they are features, in any units.
	Modes []int `json:"modes"`
	// Data has order 2, and may be of any kind.
	Data Tensor `json:"-"`
	// Weight is how much its squared error counts, as a share of its own squared
	// norm, when the tensor's counts 1. 0 is the fitting package's default, and
	// option.Zero leaves the matrix out.
	Weight float64 `json:"weight,omitempty"`
	// Name, such as that of its file, stands for it in messages.
	Name string `json:"-"`
}
