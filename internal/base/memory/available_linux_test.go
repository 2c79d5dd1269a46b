package memory

import (
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"
)

func TestAvailableIsTheTightestLimit(t *testing.T) {
	const machine = 8_000_000 * kibibyte
	type files = map[string]string
	for name, c := range map[string]struct {
		files  files
		limits map[int]uint64
		want   float64
	}{
		"no limit": {files{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, nil, machine},
		"v2, less use but not cache": {files{
			"proc/self/cgroup":             "0::/\n",
			"sys/fs/cgroup/memory.max":     "1000\n",
			"sys/fs/cgroup/memory.current": "900\n",
			"sys/fs/cgroup/memory.stat":    "anon 600\ninactive_file 200\nactive_file 100\n",
		}, nil, 400},
		"v2 ancestor": {files{
			"proc/self/cgroup":                   "0::/job/step\n",
			"sys/fs/cgroup/job/step/memory.max":  "5000\n",
			"sys/fs/cgroup/job/memory.max":       "3000\n",
			"sys/fs/cgroup/job/memory.current":   "1000\n",
			"sys/fs/cgroup/job/other/memory.max": "1\n",
		}, nil, 2000},
		"v1 in a container": {files{
			"proc/self/cgroup":                           "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "700\n",
			"sys/fs/cgroup/memory/memory.stat":           "inactive_file 1\ntotal_inactive_file 50\n",
		}, nil, 350},
		"over the limit": {files{
			"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "10\n", "sys/fs/cgroup/memory.current": "11\n",
		}, nil, 0},
		"address space": {nil, map[int]uint64{unix.RLIMIT_AS: 1 << 30}, 1<<30 - 2000*kibibyte - arena},
		"data":          {nil, map[int]uint64{unix.RLIMIT_DATA: 1 << 30}, 1<<30 - 500*kibibyte - chunk},
		"idle heap":     {nil, map[int]uint64{unix.RLIMIT_DATA: 1 << 20}, 9e6},
		"stacks of threads to come": {
			files{"proc/self/status": "Threads:\t2\n"},
			map[int]uint64{unix.RLIMIT_DATA: 1 << 30, unix.RLIMIT_STACK: 8e6},
			1<<30 - chunk - 4*8e6,
		},
		"stacks take at most half": {
			files{"proc/self/status": "Threads:\t2\n"},
			map[int]uint64{unix.RLIMIT_DATA: 1 << 30, unix.RLIMIT_STACK: 1 << 30},
			(1<<30 - chunk) / 2,
		},
		"nothing known": {files{"proc/meminfo": ""}, nil, unknown},
	} {
		root := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal:       16000000 kB\nMemAvailable:    8000000 kB\n")},
			"proc/self/status": {Data: []byte("VmSize:\t    2000 kB\nVmData:\t     500 kB\nThreads:\t6\n")},
		}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		getrlimit := func(resource int, limit *unix.Rlimit) error {
			limit.Cur = c.limits[resource]
			if limit.Cur == 0 {
				limit.Cur = unix.RLIM_INFINITY
			}
			return nil
		}
		if got := (linux{root, getrlimit, func() float64 { return 9e6 }, 6}).available(); got != min(c.want, unknown) {
			t.Errorf("%s: %.0f bytes, want %.0f", name, got, c.want)
		}
	}
}
