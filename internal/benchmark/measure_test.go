package benchmark

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// sample is one command's cost.
type sample struct {
	elapsed time.Duration
	// providerCPU and peakMB are those of the busiest provider process, or 0
	// without Linux's /proc.
	providerCPU time.Duration
	peakMB      int
}

func (s sample) String() string {
	return fmt.Sprintf("%.2f (%.2f)", s.elapsed.Seconds(), s.providerCPU.Seconds())
}

func measure(b *testing.B, w *testbed.Workspace, args ...string) sample {
	b.Helper()
	var output bytes.Buffer
	command := w.Command(args...)
	command.Stdout, command.Stderr = &output, &output
	began := time.Now()
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	finished := make(chan error)
	go func() { finished <- command.Wait() }()

	var s sample
	for poll := time.Tick(25 * time.Millisecond); ; {
		select {
		case <-poll:
			s.watchProviders(command.Process.Pid)
		case err := <-finished:
			s.elapsed = time.Since(began)
			if err != nil {
				b.Fatalf("%v: %v\n%.4000s", args, err, output.Bytes()[max(output.Len()-4000, 0):])
			}
			return s
		}
	}
}

var highWaterMark = regexp.MustCompile(`(?s)^Name:\s+terraform-provi.*VmHWM:\s+(\d+) kB`)

// watchProviders ignores errors: a process may end at any moment.
func (s *sample) watchProviders(parent int) {
	const userTime, systemTime, tick = 13, 14, 10 * time.Millisecond
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			stat, _ := os.ReadFile("/proc/" + child + "/stat")
			match, fields := highWaterMark.FindSubmatch(status), strings.Fields(string(stat))
			if match != nil && len(fields) > systemTime {
				s.peakMB = max(s.peakMB, number(string(match[1]))>>10)
				s.providerCPU = max(s.providerCPU, time.Duration(number(fields[userTime])+number(fields[systemTime]))*tick)
			}
		}
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // The kernel wrote them.
	return n
}

// The phases of a life cycle.
const (
	firstPlan = iota
	apply
	noChange
	oneMore
	phases
)

type lifeCycle [phases]sample

// runLifeCycle times a configuration whose size is var.n.
func runLifeCycle(b *testing.B, w *testbed.Workspace, size int) (cycle lifeCycle) {
	b.Helper()
	for phase := range cycle {
		cycle[phase] = runPhase(b, w, phase, size)
	}
	return cycle
}

func runPhase(b *testing.B, w *testbed.Workspace, phase, size int) sample {
	b.Helper()
	n := func(size int) string { return fmt.Sprint("-var=n=", size) }
	commands := [phases][]string{
		firstPlan: {"plan", n(size), "-out=saved"},
		apply:     {"apply", "saved"},
		noChange:  {"plan", n(size), "-detailed-exitcode"},
		oneMore:   {"plan", n(size + 1)},
	}
	return measure(b, w, commands[phase]...)
}

const sizeVariable = "variable \"n\" { type = number }\n"

// oneRound is b.Loop for a benchmark that takes one round, however many are asked for.
func oneRound(b *testing.B, round func()) {
	b.Helper()
	first := sync.OnceFunc(round)
	for b.Loop() {
		first()
	}
}

// median takes each phase's sample of median time, with its highest memory.
func median(rounds []lifeCycle) (middle lifeCycle) {
	for phase := range middle {
		var samples []sample
		peak := 0
		for _, round := range rounds {
			samples = append(samples, round[phase])
			peak = max(peak, round[phase].peakMB)
		}
		slices.SortFunc(samples, func(x, y sample) int { return cmp.Compare(x.elapsed, y.elapsed) })
		middle[phase] = samples[len(samples)/2]
		middle[phase].peakMB = peak
	}
	return middle
}

// cells returns the table cells for each phase's seconds, then peak memory.
func (c lifeCycle) cells() []any {
	var cells []any
	peak := 0
	for _, s := range c {
		cells = append(cells, s.elapsed.Seconds())
		peak = max(peak, s.peakMB)
	}
	return append(cells, peak)
}

// over returns the table cells for each phase's time as a multiple of another's.
func (c lifeCycle) over(other lifeCycle) []any {
	var cells []any
	for phase := range c {
		cells = append(cells, c[phase].elapsed.Seconds()/other[phase].elapsed.Seconds())
	}
	return cells
}

func printHeading(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func printRow(label string, cells ...any) {
	fmt.Print("| ", label, " |")
	for _, cell := range cells {
		if number, isFloat := cell.(float64); isFloat {
			cell = fmt.Sprintf("%.2f", number)
		}
		fmt.Print(" ", cell, " |")
	}
	fmt.Println()
}
