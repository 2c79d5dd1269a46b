package group

import (
	"hash/crc32"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// launcherSizes are the variables in which MPICH's launcher, Open MPI's and
// Slurm's srun give the number of processes.
var launcherSizes = []string{"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}

// Launched returns how many processes a launcher has started: 1 if there is none,
// or if POLYAD_MPI=off says that each has a job of its own.
func Launched() int {
	if os.Getenv("POLYAD_MPI") == "off" {
		return 1
	}
	for _, name := range launcherSizes {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil && n > 1 {
			return n
		}
	}
	return 1
}

// Threads returns how many threads every process can have, when those that run on
// the same CPUs divide them.
func (g *Group) Threads() int {
	host, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status") // elsewhere, a host's processes all share
	_, cpus, _ := strings.Cut(string(status), "Cpus_allowed:")
	cpus, _, _ = strings.Cut(cpus, "\n")
	place, neighbours := float64(crc32.ChecksumIEEE([]byte(host+cpus))), 0
	for _, other := range g.Each(place) {
		if other == place {
			neighbours++
		}
	}
	return int(slices.Min(g.Each(float64(max(1, runtime.GOMAXPROCS(0)/neighbours)))))
}
