package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
)

// Both engines keep memory for reuse, so the peak of a query is measured in a
// process of its own: this program again, with aloneVariable set.
const aloneVariable = "GOSQL_BENCH_ALONE"

// task is what such a process reads from its input.
type task struct {
	Duck     bool
	Suite    string
	Scale    float64
	Data     string
	Threads  int
	Settings map[string]string
	Text     string
}

// peakMemory returns the most resident memory of a process that opens the tables and runs one query.
func peakMemory(ctx context.Context, c config, duck bool, text string) (int64, error) {
	input, err := json.Marshal(task{duck, c.suite.name, c.scale, c.data, c.threads, c.settings, text})
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stdin, child.Stderr = append(os.Environ(), aloneVariable+"=1"), bytes.NewReader(input), os.Stderr
	status, err := child.Output()
	if err != nil {
		return 0, fmt.Errorf("measuring memory: %w", err)
	}
	peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if peak == nil {
		return 0, errors.New("measuring memory: the system does not report VmHWM")
	}
	kilobytes, err := strconv.ParseInt(string(peak[1]), 10, 64)
	return kilobytes << 10, err
}

// runAlone does a task, and prints the process's status as Linux has it.
func runAlone(ctx context.Context, in io.Reader, out io.Writer) error {
	var t task
	if err := json.NewDecoder(in).Decode(&t); err != nil {
		return err
	}
	tables, err := suites[t.Suite].tables(ctx, t.Data, t.Scale)
	if err != nil {
		return err
	}
	var e engine
	if t.Duck {
		e, err = openDuckDB(ctx, tables, t.Threads)
	} else {
		e, err = openGosql(ctx, tables, t.Threads, t.Settings)
	}
	if err != nil {
		return err
	}
	err = inScratch(t.Data, func(out string) error {
		_, err := e.run(ctx, withPath(t.Text, outBlank, out))
		return err
	})
	if err != nil {
		return errors.Join(err, e.Close())
	}
	status, err := os.ReadFile("/proc/self/status")
	if err == nil {
		_, err = out.Write(status)
	}
	return errors.Join(err, e.Close())
}
