package memory

import (
	"io/fs"
	"os"
	"path"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	kibibyte = 1024

	// The Go heap takes an arena of address space at a time, and makes it writable
	// a chunk at a time.
	arena = 64 << 20
	chunk = 4 << 20
)

func available() float64 {
	return linux{os.DirFS("/"), unix.Getrlimit, idleHeap, threadsWithSystemStacks()}.available()
}

// linux is where the kernel says how much memory there is.
type linux struct {
	root      fs.FS
	getrlimit func(resource int, limit *unix.Rlimit) error
	idleHeap  func() float64
	// threads is how many the process may come to have whose stacks the C library maps.
	threads int
}

// idleHeap returns the bytes that the Go heap has mapped and does not use.
func idleHeap() float64 {
	idle := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(idle)
	return float64(idle[0].Value.Uint64() + idle[1].Value.Uint64())
}

// available returns the least of the machine's available memory, the room in
// the process's control groups, and the room under its resource limits.
func (l linux) available() float64 {
	room := min(l.cgroupRoom(), l.rlimitRoom(unix.RLIMIT_AS, "VmSize:", arena),
		l.rlimitRoom(unix.RLIMIT_DATA, "VmData:", chunk), l.rlimitRoom(unix.RLIMIT_RSS, "VmRSS:", chunk))
	if free, ok := l.number("proc/meminfo", "MemAvailable:"); ok {
		room = min(room, free*kibibyte)
	}
	return max(0, min(room, unknown))
}

func (l linux) rlimitRoom(resource int, usage string, step float64) float64 {
	var limit unix.Rlimit
	if l.getrlimit(resource, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return unknown
	}
	used, _ := l.number("proc/self/status", usage)
	room := float64(limit.Cur) - used*kibibyte - step
	room -= min(l.stacksToCome(), room/2) // they may never come
	// What the heap has already mapped meets small needs. It may lie in too many
	// pieces for a large one.
	return max(room, min(l.idleHeap(), arena), step/4)
}

// stacksToCome returns the bytes that threads not yet started will map. Resource limits count
// a stack in full, though little of it is ever touched. See pthread_create(3) for its size.
func (l linux) stacksToCome() float64 {
	const ifUnlimited = 2 << 20
	var stack unix.Rlimit
	if l.getrlimit(unix.RLIMIT_STACK, &stack) != nil || stack.Cur == unix.RLIM_INFINITY {
		stack.Cur = ifUnlimited
	}
	started, _ := l.number("proc/self/status", "Threads:")
	return max(0, float64(l.threads)-started) * float64(stack.Cur)
}

// cgroupFiles names the files of one version of the memory controller.
type cgroupFiles struct {
	mount, limit, usage string
	statPrefix          string // of the lines in memory.stat that include descendants
}

var (
	cgroupV1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}
	cgroupV2 = cgroupFiles{"sys/fs/cgroup", "memory.max", "memory.current", ""}
)

func (l linux) cgroupRoom() float64 {
	room := float64(unknown)
	for line := range strings.Lines(l.read("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // id:controllers:path
		switch {
		case len(fields) < 3:
		case fields[1] == "":
			room = min(room, l.groupRoom(cgroupV2, fields[2]))
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			room = min(room, l.groupRoom(cgroupV1, fields[2]))
		}
	}
	return room
}

// groupRoom returns the least room in a group and its ancestors. Those end at
// the mount, which is all that a container may see of its own group.
func (l linux) groupRoom(files cgroupFiles, group string) float64 {
	room := float64(unknown)
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(files.mount, group) + "/"
		if limit, ok := l.number(dir+files.limit, ""); ok { // "max" is no limit
			used, _ := l.number(dir+files.usage, "")
			// The kernel gives up cached files on demand, such as the one just read.
			active, _ := l.number(dir+"memory.stat", files.statPrefix+"active_file ")
			inactive, _ := l.number(dir+"memory.stat", files.statPrefix+"inactive_file ")
			room = min(room, limit-max(0, used-active-inactive))
		}
		if group == "/" {
			return room
		}
	}
}

// number returns the number that follows key at the start of a line of a file.
func (l linux) number(name, key string) (value float64, ok bool) {
	for line := range strings.Lines(l.read(name)) {
		if rest, found := strings.CutPrefix(line, key); found {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			value, err := strconv.ParseFloat(word, 64)
			return value, err == nil
		}
	}
	return 0, false
}

// read returns a file's text. A file that cannot be read sets no limit.
func (l linux) read(name string) string {
	text, _ := fs.ReadFile(l.root, name)
	return string(text)
}
