package group

import "golang.org/x/sys/unix"

// allowedCPUs lists the CPUs on which a process may run, or none if that is not known.
func allowedCPUs(pid int) (cpus []int) {
	var set unix.CPUSet
	if unix.SchedGetaffinity(pid, &set) != nil {
		return nil
	}
	for cpu := 0; len(cpus) < set.Count(); cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}
