package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// benchedCommands are run in a folder whose files are a change to those of its last commit.
// ALL stands for the folder, and ONE for its one file: a command with ONE is left out where there are many.
var benchedCommands = []string{
	"check ALL", "check --format json ALL", "check --format sarif ALL", "check --format github ALL", "check --fix ALL",
	"cost ALL", "cost --format json ALL", "cost --format markdown ALL", "cost --format html ALL", "cost --engine temporal ALL",
	"cost --base HEAD ALL", "cost --base HEAD --format html ALL", "usage --usage made.yaml ALL", "fmt ALL",
	"graph ONE", "graph --format dot ONE", "graph --format svg ONE", "gen -o made ONE",
}

// benchedShapes are the ways in which an input can grow. Each gives the files for a scale, with a list's max in them.
var benchedShapes = []struct {
	name  string
	files func(scale, limit int) []string
}{
	{"files", benchedFiles},
	{"steps", func(scale, limit int) []string {
		return []string{benchedWorkflow(0, 4*scale, fmt.Sprint("max ", limit))}
	}},
	{"workflows-in-a-file", func(scale, limit int) []string { return []string{strings.Join(benchedFiles(scale, limit), "")} }},
	{"unknown-sizes", func(scale, limit int) []string {
		return []string{benchedWorkflow(0, 4*scale, fmt.Sprint("typical ", limit))}
	}},
}

func benchedFiles(scale, limit int) (files []string) {
	for i := range 10 * scale {
		files = append(files, benchedWorkflow(i, 2, fmt.Sprint("max ", limit)))
	}
	return files
}

// benchedWorkflow has loops of five statements each, over lists of their own. Each draws a warning.
func benchedWorkflow(id, loops int, size string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "workflow route%d {\n  trigger schedule \"0 * * * *\"\n", id)
	for i := range loops {
		fmt.Fprintf(&text, `  step vans%[1]d = http { url: "https://fleet%[3]d.example.com/vans" } returns [{ late: bool, stops: [string] max 40 }] %[2]s
  loop van%[1]d over vans%[1]d {
    if item.late {
      step warn%[1]d = http each item.stops { url: "https://sms.example.com/{{ item }}", method: "POST" }
    } else {
      step note%[1]d = store { key: "van-{{ item.$index }}", value: item }
    }
  }
`, i, size, i%50)
	}
	return text.String() + "}\n"
}

// BenchmarkCommands runs each command as a process of its own, on inputs of each shape at 1, 10 and 100 times a small size:
//
//	go test ./cmd/flowc -run '^$' -bench Commands -benchtime 3x
func BenchmarkCommands(b *testing.B) {
	flowc := filepath.Join(b.TempDir(), "flowc.exe")
	cpuTime(b, ".", "go", "build", "-o", flowc, ".")
	for _, command := range []string{"version", "explain nested-multiplier"} {
		b.Run(command, func(b *testing.B) { benchCommand(b, ".", flowc, command) })
	}
	for _, shape := range benchedShapes {
		for _, scale := range []int{1, 10, 100} {
			b.Run(fmt.Sprintf("%s/x%d", shape.name, scale), func(b *testing.B) {
				folder, files := b.TempDir(), shape.files(scale, 60)
				writeBenched(b, folder, shape.files(scale, 50))
				for _, args := range commitAll() {
					cpuTime(b, folder, "git", args...)
				}
				writeBenched(b, folder, files)
				for _, command := range benchedCommands {
					tooLarge := strings.Contains(command, "svg") && scale == 100
					if strings.Contains(command, "ONE") && (len(files) > 1 || tooLarge) {
						continue
					}
					b.Run(command[:len(command)-len(" ALL")], func(b *testing.B) {
						benchCommand(b, folder, flowc, strings.NewReplacer("ALL", ".", "ONE", "0.flow").Replace(command))
					})
				}
			})
		}
	}
}

// BenchmarkBuild times a build after an edit, when Go's cache has the runtime but not the workflow.
func BenchmarkBuild(b *testing.B) {
	flowc, folder := filepath.Join(b.TempDir(), "flowc.exe"), b.TempDir()
	cpuTime(b, ".", "go", "build", "-o", flowc, ".")
	edited := func(loops int) time.Duration {
		writeBenched(b, folder, []string{benchedWorkflow(int(time.Now().UnixMilli()), loops, "max 50")})
		return cpuTime(b, folder, flowc, "build", "0.flow", "-o", "made.exe")
	}
	edited(1)
	for _, scale := range []int{1, 10, 100} {
		b.Run(fmt.Sprint("x", scale), func(b *testing.B) { reportCPU(b, func() time.Duration { return edited(4 * scale) }) })
	}
}

func writeBenched(b *testing.B, folder string, files []string) {
	all := map[string]string{".flowc.yaml": "prices: { units: { actions: 0.001 } }\n", ".gitignore": "made*\n"}
	for i, text := range files {
		all[fmt.Sprint(i, ".flow")] = text
	}
	for name, text := range all {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

func benchCommand(b *testing.B, folder, flowc, command string) {
	reportCPU(b, func() time.Duration { return cpuTime(b, folder, flowc, strings.Fields(command)...) })
}

// reportCPU adds the least processor time of a run, which other work on the machine disturbs less than the clock.
func reportCPU(b *testing.B, run func() time.Duration) {
	least := time.Hour
	for b.Loop() {
		least = min(least, run())
	}
	b.ReportMetric(least.Seconds()*1000, "cpu-ms")
}

// cpuTime runs a program that must succeed, and returns the processor time that it and its children took.
func cpuTime(b *testing.B, folder, program string, args ...string) time.Duration {
	var log strings.Builder
	process := exec.Command(program, args...)
	process.Dir, process.Stderr = folder, &log
	if err := process.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", process, err, &log)
	}
	return process.ProcessState.UserTime() + process.ProcessState.SystemTime()
}
