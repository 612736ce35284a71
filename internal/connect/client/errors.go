package client

import (
	"cmp"
	"context"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gosql-engine/gosql/types"
)

// classOf returns Spark's class of a call's error, if it has one.
func classOf(err error) string {
	s := status.Convert(err)
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Metadata["errorClass"] != "" {
			return info.Metadata["errorClass"]
		}
	}
	rest, opens := strings.CutPrefix(s.Message(), "[")
	if class, _, closes := strings.Cut(rest, "] "); opens && closes && class == strings.ToUpper(class) {
		return class
	}
	return ""
}

// retryDelay returns how long to wait, if the server or a proxy has asked that the call be made again.
func retryDelay(err error) (delay time.Duration, asked bool) {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return info.GetRetryDelay().AsDuration(), true
		}
	}
	return 0, false
}

// transient reports whether an error is the network's or the moment's, rather than the request's.
func transient(err error) bool {
	if _, asked := retryDelay(err); asked {
		return true
	}
	s := status.Convert(err)
	// A proxy that times out a stream resets it, which gRPC reports as an internal error.
	reset := s.Code() == codes.Internal && strings.HasPrefix(s.Message(), "stream terminated by RST_STREAM")
	return s.Code() == codes.Unavailable || reset || classOf(err) == "INVALID_CURSOR.DISCONNECTED"
}

// failure returns a call's error as users get it. It never holds the token.
func (c *Client) failure(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	s, class := status.Convert(err), classOf(err)
	if _, timed := ctx.Deadline(); timed && s.Code() == codes.DeadlineExceeded {
		return context.DeadlineExceeded // which the server may notice a moment before ctx does
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	message := strings.TrimSpace(strings.TrimPrefix(s.Message(), "["+class+"] "))
	if c.address.Token != "" {
		message = strings.ReplaceAll(message, c.address.Token, "***")
	}
	switch s.Code() {
	case codes.Unavailable, codes.DeadlineExceeded:
		return types.Errorf("CONNECT.SERVER_UNREACHABLE", "cannot reach Spark at %s: %s", c.address.HostPort, message)
	case codes.Unauthenticated, codes.PermissionDenied:
		return types.Errorf("CONNECT.ACCESS_DENIED", "Spark at %s refused access: %s", c.address.HostPort, message)
	default:
		return types.Errorf(cmp.Or(class, "CONNECT.SERVER_ERROR"), "%s", message)
	}
}
