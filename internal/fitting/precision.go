package fitting

import (
	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/option"
)

func checkPrecision(p option.Precision) error {
	switch p {
	case "", option.AutoPrecision, option.Float32, option.Float64:
		return nil
	}
	return Refuse("precision", "must be auto, 32 or 64, not %q", p)
}

// PassPrecision returns the precision that the options allow passes over the data.
func (j *Job) PassPrecision() driver.Precision {
	switch {
	case j.Precision == option.Float32:
		return driver.Single
	case j.Precision == option.Float64 || j.Data.Split != nil:
		return driver.Double
	case j.Method == "" || j.Method == auto || j.Method == "gibbs" || j.Data.Stored().Single():
		return driver.Mixed
	}
	return driver.Double
}
