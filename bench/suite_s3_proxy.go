package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"
)

// The proxy is this program again, with proxyVariable set to a server and a delay, so that its
// processor time can be told from gosql's. It prints its address, and then its traffic for each line of input.
const proxyVariable = "GOSQL_BENCH_PROXY"

// traffic is what a proxy has passed on. The bytes are those of the answers' bodies.
type traffic struct {
	Requests, Bytes int64
	CPU             time.Duration
}

// slowProxy is a proxy that runs.
type slowProxy struct {
	address string
	process *exec.Cmd
	ask     io.WriteCloser
	answers *json.Decoder
}

func startProxy(ctx context.Context, server string, delay time.Duration) (*slowProxy, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &slowProxy{process: exec.CommandContext(ctx, self)}
	p.process.Env, p.process.Stderr = append(os.Environ(), fmt.Sprint(proxyVariable, "=", server, " ", delay)), os.Stderr
	if p.ask, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.process.Start(); err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	return p, p.answers.Decode(&p.address)
}

// take returns the traffic since the last call.
func (p *slowProxy) take() (t traffic, err error) {
	if _, err := io.WriteString(p.ask, "\n"); err != nil {
		return t, err
	}
	err = p.answers.Decode(&t)
	return t, err
}

func (p *slowProxy) stop() error { return errors.Join(p.ask.Close(), p.process.Wait()) }

// relay is the proxy in its own process.
type relay struct {
	server          string
	delay           time.Duration
	requests, bytes atomic.Int64
}

// runProxy serves until its input ends.
func runProxy(ctx context.Context, setting string, in io.Reader, out io.Writer) (err error) {
	server, delay, _ := strings.Cut(setting, " ")
	r := &relay{server: server}
	if r.delay, err = time.ParseDuration(delay); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func() { _ = errors.Join(r.serve(ctx, client), client.Close()) }() // The client reports what fails.
		}
	}()
	answers, lines := json.NewEncoder(out), bufio.NewScanner(in)
	err = answers.Encode(listener.Addr().String())
	for used := cpuTime(); err == nil && lines.Scan(); used = cpuTime() {
		err = answers.Encode(traffic{r.requests.Swap(0), r.bytes.Swap(0), cpuTime() - used})
	}
	return errors.Join(err, listener.Close())
}

// serve passes on the requests of one connection, each after the delay.
func (r *relay) serve(ctx context.Context, client net.Conn) error {
	server, err := new(net.Dialer).DialContext(ctx, "tcp", r.server)
	if err != nil {
		return err
	}
	defer server.Close() //nolint:errcheck // It has nothing more to send.
	requests, answers := bufio.NewReader(client), bufio.NewReader(server)
	for {
		request, err := http.ReadRequest(requests)
		if err != nil {
			return err
		}
		r.requests.Add(1)
		time.Sleep(r.delay)
		if err := request.Write(server); err != nil {
			return err
		}
		if err := r.answer(request, answers, server, client); err != nil {
			return err
		}
	}
}

// answer passes on one answer. A long body goes from socket to socket, which on Linux copies nothing.
func (r *relay) answer(request *http.Request, answers *bufio.Reader, server, client net.Conn) error {
	answer, err := http.ReadResponse(answers, request) //nolint:bodyclose // The body is read past its reader.
	if err != nil {
		return err
	}
	if request.Method == http.MethodHead {
		return answer.Write(client)
	}
	if answer.ContentLength < 0 {
		body, err := io.ReadAll(answer.Body)
		if err != nil {
			return err
		}
		answer.ContentLength, answer.TransferEncoding = int64(len(body)), nil
		answer.Body = io.NopCloser(strings.NewReader(string(body)))
	}
	r.bytes.Add(answer.ContentLength)
	buffered := int64(answers.Buffered())
	if answer.Header.Get("Content-Length") == "" || answer.ContentLength <= buffered {
		return answer.Write(client)
	}
	start := bufio.NewWriterSize(client, 2*answers.Size())
	_, _ = fmt.Fprintf(start, "HTTP/1.1 %s\r\n", answer.Status) // Flush reports what fails.
	_ = answer.Header.Write(start)
	_, _ = start.WriteString("\r\n")
	_, _ = io.CopyN(start, answers, buffered)
	if err := start.Flush(); err != nil {
		return err
	}
	_, err = io.CopyN(client, server, answer.ContentLength-buffered)
	return err
}
