package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/types"
)

// execution is one plan being run.
type execution struct {
	*Client
	request  *wire.ExecuteRequest
	handle   func(*wire.ExecuteResponse) error
	last     string // the last response that was handled
	rows     int64
	chunks   [][]byte // of the batch that is arriving
	complete bool
	stopped  error // why we left, as opposed to how the stream broke
}

// Execute runs a plan once, and hands over each response once and in order,
// however often the stream breaks. A batch comes whole. If it returns early, the server stops the job.
func (c *Client) Execute(ctx context.Context, plan *wire.Plan, handle func(*wire.ExecuteResponse) error) error {
	x := &execution{Client: c, handle: handle, request: &wire.ExecuteRequest{
		Session: c.session, User: c.user, Client: c.address.UserAgent, ServerSession: c.serverSession(),
		Operation: uuid.NewString(), Plan: plan, Options: []*wire.ExecuteOption{
			{Reattach: &wire.Reattachable{On: true}},
			{Chunking: &wire.Chunking{On: true, Bytes: new(int64(chunkBytes))}},
		},
	}}
	defer x.release()
	for send, failures := true, 0; ; {
		before, began := x.last, time.Now()
		err := x.follow(ctx, send)
		if x.complete || x.stopped != nil {
			return x.stopped
		}
		// A server ends even a healthy stream every few minutes.
		if err == nil && (x.last != before || time.Since(began) > time.Second) {
			send, failures = false, 0
			continue
		}
		if x.last != before {
			failures = 0
		}
		// The plan is sent again only if this very session says that it never arrived. It
		// keeps its operation's name, so that if the first does arrive late, one is refused.
		switch class := classOf(err); {
		case class == "INVALID_HANDLE.OPERATION_NOT_FOUND" && x.last == "":
			send = true
		case err == nil:
			send, err = false, status.Error(codes.Unavailable, "its streams end without a result")
		case class == "INVALID_HANDLE.OPERATION_ALREADY_EXISTS" || transient(err):
			send = false
		default:
			return c.failure(ctx, err)
		}
		if !c.wait(ctx, failures, err) {
			return c.failure(ctx, err)
		}
		failures++
	}
}

// follow sends the plan or reattaches to it, and reads until the stream ends.
func (x *execution) follow(ctx context.Context, send bool) error {
	ctx, cancel := context.WithCancel(x.outgoing(ctx))
	defer cancel()
	r := x.request
	method, request := "ExecutePlan", proto.Message(r)
	if !send {
		method, request = "ReattachExecute", &wire.ReattachRequest{
			Session: r.Session, User: r.User, Client: r.Client, ServerSession: r.ServerSession, Operation: r.Operation, After: x.last,
		}
	}
	stream, err := x.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+method)
	if err != nil {
		return err
	}
	if err := stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) { // After EOF, RecvMsg has the cause.
		return err
	}
	for !x.complete && x.stopped == nil {
		response := &wire.ExecuteResponse{}
		if err := stream.RecvMsg(response); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		x.last, x.complete = response.Id, response.Complete != nil
		x.stopped = x.take(response)
	}
	return nil
}

func (x *execution) take(response *wire.ExecuteResponse) error {
	b := response.Batch
	switch {
	case b == nil && x.complete && len(x.chunks) > 0:
		return x.outOfOrder("ended the result inside a batch")
	case b == nil:
		return x.handle(response)
	case b.FirstRow != nil && *b.FirstRow != x.rows:
		return x.outOfOrder(fmt.Sprintf("sent row %d where row %d was due", *b.FirstRow, x.rows))
	case b.GetChunk() != int64(len(x.chunks)):
		return x.outOfOrder(fmt.Sprintf("sent piece %d of a batch where piece %d was due", b.GetChunk(), len(x.chunks)))
	}
	if b.GetChunks() > 1 {
		x.chunks = append(x.chunks, b.Arrow)
		if int64(len(x.chunks)) < b.GetChunks() {
			return nil
		}
		b.Arrow, x.chunks = slices.Concat(x.chunks...), nil
	}
	x.rows += b.Rows
	return x.handle(response)
}

func (x *execution) outOfOrder(what string) error {
	return types.Errorf("INVALID_CURSOR.POSITION_NOT_AVAILABLE", "%s %s", x.address.HostPort, what)
}

// release frees the server's buffers and stops what is still running. Should it
// fail, the server does both itself once the operation has had no reader for a while.
func (x *execution) release() {
	r := x.request
	if !x.complete {
		interrupt := &wire.InterruptRequest{Session: r.Session, User: r.User, Client: r.Client, Kind: wire.InterruptRequest_OPERATION, Operation: r.Operation}
		if x.cleanUp("Interrupt", interrupt) != nil {
			return
		}
	}
	_ = x.cleanUp("ReleaseExecute", &wire.ReleaseRequest{Session: r.Session, User: r.User, Client: r.Client, Operation: r.Operation, All: &wire.Empty{}})
}
