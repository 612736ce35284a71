package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

//go:embed peer.py
var peerProgram string

var peerNames = []string{"Polars", "DataFusion"}

// peer is an engine that runs in a Python process. That is started on first use, and again after it has died.
type peer struct {
	name, version string
	config        config
	tables        []table
	// agreed has our cost and the peer's, for each query to which it gave DuckDB's answer.
	agreed []line

	process  *exec.Cmd
	requests *json.Encoder
	replies  *json.Decoder
}

type peerTable struct{ Name, Path, Ending, Columns string }

type peerRequest struct {
	Engine  string
	Threads int
	Tables  []peerTable
	SQL     string
	// For deltalake: what to do, the folder of the table, and the file of the changes to merge.
	Task, Table, Changes string
	// For Spark: a streaming query, in the place of SQL.
	Stream *streamRequest
}

type peerReply struct {
	Version, Error string
	Wall, CPU      time.Duration
	Stream         streamRun
	Columns        []string
	Rows           [][]struct {
		Kind cellKind
		Text string
	}
}

func (p *peer) start(ctx context.Context) error {
	process := exec.CommandContext(ctx, p.config.python, "-c", peerProgram)
	in, err := process.StdinPipe()
	if err != nil {
		return err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	p.process, p.requests, p.replies = process, json.NewEncoder(in), json.NewDecoder(out)
	setup := peerRequest{Engine: p.name, Threads: p.config.threads}
	for _, t := range p.tables {
		setup.Tables = append(setup.Tables, peerTable{t.name, t.path, t.ending, t.columns})
	}
	reply, err := p.ask(setup, p.config.timeout)
	if err != nil {
		return fmt.Errorf("%s did not start; %s needs the packages %s and pyarrow: %w",
			p.name, p.config.python, strings.ToLower(p.name), err)
	}
	p.version = reply.Version
	return nil
}

func (p *peer) stop() {
	if p.process != nil {
		_ = p.process.Process.Kill() // It may have ended already.
		_ = p.process.Wait()         // It reports the kill.
		p.process = nil
	}
}

// ask sends a request. A process that dies, or takes too long, is stopped.
func (p *peer) ask(request peerRequest, timeout time.Duration) (reply peerReply, err error) {
	process := p.process.Process
	timer := time.AfterFunc(timeout, func() { _ = process.Kill() })
	if err = p.requests.Encode(request); err == nil {
		err = p.replies.Decode(&reply)
	}
	if !timer.Stop() || err != nil {
		p.stop()
		return reply, errors.Join(errors.New("the process ended"), err)
	}
	if reply.Error != "" {
		return reply, errors.New(reply.Error)
	}
	return reply, nil
}

func (r peerReply) result() result {
	answer := result{columns: r.Columns, rows: make([][]cell, len(r.Rows))}
	for i, row := range r.Rows {
		for _, c := range row {
			answer.rows[i] = append(answer.rows[i], cell{c.Kind, c.Text})
		}
	}
	return answer
}

// measure returns the peer's fastest run of a query. It reports false if neither spelling gives DuckDB's answer,
// or if the peer takes twenty times as long as DuckDB, and so is not the one to beat.
func (p *peer) measure(ctx context.Context, q query, o outcome) (best cost, ok bool, err error) {
	timeout := 20*o.duck.wall + time.Second
	for _, text := range slices.Compact([]string{q.duck, q.spark}) {
		if p.process == nil {
			if err := p.start(ctx); err != nil {
				return best, false, err
			}
		}
		var costs []cost
		for range p.config.repeats {
			reply, failure := p.ask(peerRequest{SQL: text}, timeout)
			if failure != nil || o.check(reply.result()) != nil {
				break
			}
			costs = append(costs, cost{wall: reply.Wall, cpu: reply.CPU})
		}
		if len(costs) == p.config.repeats {
			return p.config.pick(costs), true, nil
		}
	}
	return best, false, nil
}

// field is the peers of one suite, and how gosql does against the fastest engine of each query.
type field struct {
	peers   []*peer
	fastest []line
}

func newField(c config, tables []table) *field {
	f := &field{}
	if c.python != "" && !c.suite.inMemory {
		for _, name := range peerNames {
			f.peers = append(f.peers, &peer{name: name, config: c, tables: tables})
		}
	}
	return f
}

// measure runs a query on which gosql and DuckDB agree on each peer, and returns their times as text.
func (f *field) measure(ctx context.Context, q query, o outcome) (times string, err error) {
	fastest := line{fmt.Sprint(q.number), o.ours, o.duck}
	for _, p := range f.peers {
		if q.check != "" { // The peers are given no writes.
			break
		}
		took, ok, err := p.measure(ctx, q, o)
		if err != nil {
			return "", err
		}
		if !ok {
			continue
		}
		p.agreed = append(p.agreed, line{fastest.name, o.ours, took})
		times += fmt.Sprintf(" (%s %s)", p.name, milliseconds(took.wall))
		if took.wall < fastest.duck.wall {
			fastest.duck = took
		}
	}
	f.fastest = append(f.fastest, fastest)
	return times, nil
}

func (f *field) report(r *report) {
	if f.peers == nil {
		return
	}
	for _, p := range f.peers {
		r.summarize(p.name+" "+p.version, p.agreed)
	}
	r.summarize("the fastest engine of each query", f.fastest)
	r.printf("\n")
}

func (f *field) stop() {
	for _, p := range f.peers {
		p.stop()
	}
}
