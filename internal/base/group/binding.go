package group

import (
	"fmt"
	"os"
	"runtime"
	"slices"
)

// A placement says where a process runs. Where the system does not tell, the lists are empty.
type placement struct {
	Host string
	// CPUs lists those that the process may use, and LauncherCPUs those that its parent may.
	CPUs, LauncherCPUs []int
}

func ownPlacement() placement {
	host, _ := os.Hostname() // without one, all processes count as neighbours
	return placement{host, allowedCPUs(os.Getpid()), allowedCPUs(os.Getppid())}
}

// Threads returns how many threads every process can have, when those that run on
// the same CPUs divide them.
func (g *Group) Threads() int {
	own, neighbours := ownPlacement(), 0
	for _, other := range Gather(g, own) {
		if other.Host == own.Host && slices.Equal(other.CPUs, own.CPUs) {
			neighbours++
		}
	}
	return int(slices.Min(g.Each(float64(max(1, runtime.GOMAXPROCS(0)/neighbours)))))
}

// BindingWarning tells of CPUs that the launcher could use, but has bound no process to.
// It is empty if there are none.
func (g *Group) BindingWarning() string {
	if launched, _ := Launched(); turnedOff() || launched > g.Size() { // the others are not known
		return ""
	}
	var remedy string
	switch {
	case os.Getenv("OMPI_COMM_WORLD_SIZE") != "":
		remedy = "--bind-to none"
	case os.Getenv("MPI_LOCALNRANKS") != "":
		remedy = "-bind-to none"
	default: // srun gives a task the CPUs that were asked for
		return ""
	}
	host, used, usable := idleHost(Gather(g, ownPlacement()))
	if used >= usable {
		return ""
	}
	return fmt.Sprintf("the launcher has bound the job to %d of the %d CPUs of %s, and the rest are idle: "+
		"pass %s to mpiexec", used, usable, host, remedy)
}

// idleHost returns the first host whose processes may use fewer CPUs between them than
// their launcher may, with both numbers. They are 0 if there is none.
func idleHost(placements []placement) (host string, used, usable int) {
	byHost := map[string][]int{}
	for _, p := range placements {
		byHost[p.Host] = append(byHost[p.Host], p.CPUs...)
	}
	for host, cpus := range byHost {
		slices.Sort(cpus)
		byHost[host] = slices.Compact(cpus)
	}
	for _, p := range placements {
		if used := len(byHost[p.Host]); used < len(p.LauncherCPUs) {
			return p.Host, used, len(p.LauncherCPUs)
		}
	}
	return "", 0, 0
}
