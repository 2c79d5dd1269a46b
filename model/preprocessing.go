package model

// Steps says how to prepare data for a fit. They run in the order given here.
type Steps struct {
	// Transform is "log1p", "sqrt" or empty.
	Transform string `json:"transform,omitempty"`
	// Center lists the modes across which to subtract the mean.
	Center []int `json:"center,omitempty"`
	// Scale lists the modes within which to scale each slice to unit RMS.
	Scale []int `json:"scale,omitempty"`
}

// Preprocessing holds steps with the means and scales that they found.
type Preprocessing struct {
	Steps
}
