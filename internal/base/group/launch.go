package group

import (
	"os"
	"strconv"
)

// launcherSizes are the variables in which MPICH's launcher, Open MPI's and
// Slurm's srun give the number of processes.
var launcherSizes = []string{"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}

// Launched returns how many processes a launcher has started: 1 if there is none,
// or if POLYAD_MPI=off says that each has a job of its own. Unless that is exact,
// there may be more.
func Launched() (processes int, exact bool) {
	if turnedOff() {
		return 1, true
	}
	// With -pmi-port, MPICH's launcher gives only a process's own number, and how many
	// share its host.
	if os.Getenv("PMI_PORT") != "" && os.Getenv("PMI_SIZE") == "" {
		return max(numberIn("PMI_ID")+1, numberIn("MPI_LOCALNRANKS")), false
	}
	for _, name := range launcherSizes {
		if n := numberIn(name); n > 1 {
			return n, true
		}
	}
	return 1, true
}

func turnedOff() bool { return os.Getenv("POLYAD_MPI") == "off" }

// numberIn returns the number in a variable, or 0.
func numberIn(variable string) int {
	n, _ := strconv.Atoi(os.Getenv(variable))
	return n
}
