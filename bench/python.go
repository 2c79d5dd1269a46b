package main

import "path/filepath"

var (
	pythonCommand = command{program: program{name: "python3", variable: "BENCH_PYTHON"}, threads: threads}
	// Told to keep what is freed, glibc spares PyTorch fresh pages at every step.
	torchCommand = command{
		program: program{name: "python3", variable: "BENCH_TORCH_PYTHON"}, threads: threads,
		env: []string{"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000"},
	}
)

// script completes a job that runs peers/run_NAME.py [METHOD] FILE [RANK] MORE.
func script(j job, c command, name, method string, more ...string) job {
	j.program, j.variant = c.program, method
	j.runs = c.converse(func(b *bench) ([]string, error) {
		root, err := b.goTool("list", "-m", "-f", "{{.Dir}}", module)
		if err != nil {
			return nil, err
		}
		path, err := b.path(j.problem.input)
		file := filepath.Join(root, "bench", "peers", "run_"+name+".py")
		return present(append([]string{file, method, path, j.problem.rank}, more...)), err
	})
	return j
}

func python(tool, name, method string, more ...string) contenders {
	return func(p problem) []job {
		return []job{script(job{tool: tool, problem: p}, pythonCommand, name, method, more...)}
	}
}

func tensorly(method string) contenders { return python("TensorLy", "tensorly", method) }

func pyttb(method string, more ...string) contenders {
	return python("pyttb", "pyttb", method, more...)
}

func pandas(engine string) contenders {
	return func(p problem) []job {
		return []job{
			script(job{tool: "pandas", setting: engine + " engine", problem: p}, pythonCommand, "pandas", engine),
		}
	}
}

func pytorch(batch int) contenders {
	return func(p problem) []job {
		p.cost = 5 // it times only some of the steps
		return []job{
			script(
				job{tool: "PyTorch", setting: "batch " + str(batch), problem: p}, torchCommand, "torch", "", str(batch),
			),
		}
	}
}
