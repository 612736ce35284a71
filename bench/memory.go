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
	"strings"
	"time"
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
	Timeout  time.Duration
	Settings map[string]string
	Text     string
	// ManyKeys runs that query of the suite streams, in the place of a text.
	ManyKeys bool
}

func (c config) task() task {
	return task{
		Suite: c.suite.name, Scale: c.scale, Data: c.data, Threads: c.threads, Timeout: c.timeout, Settings: c.settings,
	}
}

// taskReply is what the process writes to its output.
type taskReply struct {
	Printed string
	Peak    int64 // of its resident memory
}

// peakMemory returns the most resident memory of a process that opens the tables and runs one query.
func peakMemory(ctx context.Context, c config, duck bool, text string) (int64, error) {
	t := c.task()
	t.Duck, t.Text = duck, text
	reply, err := t.inProcess(ctx)
	return reply.Peak, err
}

func (t task) inProcess(ctx context.Context) (reply taskReply, err error) {
	input, err := json.Marshal(t)
	if err != nil {
		return reply, err
	}
	self, err := os.Executable()
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stdin, child.Stderr = append(os.Environ(), aloneVariable+"=1"), bytes.NewReader(input), os.Stderr
	output, err := child.Output()
	if err != nil {
		return reply, fmt.Errorf("measuring memory: %w", err)
	}
	err = json.Unmarshal(output, &reply)
	return reply, err
}

// runAlone does a task, and replies.
func runAlone(ctx context.Context, in io.Reader, out io.Writer) error {
	var t task
	if err := json.NewDecoder(in).Decode(&t); err != nil {
		return err
	}
	var printed strings.Builder
	if err := t.do(ctx, &printed); err != nil {
		return err
	}
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return err
	}
	peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if peak == nil {
		return errors.New("the system does not report VmHWM")
	}
	kilobytes, err := strconv.ParseInt(string(peak[1]), 10, 64)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(taskReply{printed.String(), kilobytes << 10})
}

func (t task) do(ctx context.Context, out io.Writer) error {
	if t.ManyKeys {
		return runManyKeys(ctx, config{
			suite: suites[t.Suite], scale: t.Scale, data: t.Data,
			threads: t.Threads, timeout: t.Timeout, settings: t.Settings,
		}, out)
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
	return errors.Join(err, e.Close())
}
