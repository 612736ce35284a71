// Package socket is the stream of the lines that a TCP server sends, for trying things out.
// It is not offered to users and may change.
package socket

import (
	"bufio"
	"context"
	"errors"
	"net"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/pushed"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// Name is the name of the format.
const Name = "socket"

const longestLine = 16 << 20

// Open returns the stream. Each query that reads it has a connection of its own.
func Open(spec table.Spec, settings conf.Settings) (stream.Table, error) {
	options := format.NewOptions(spec.Options)
	host, port := options.String("host", ""), options.Int("port", 0, 1)
	isTimed := options.Bool("includeTimestamp", false)
	if err := stream.FinishOptions(spec, options); err != nil {
		return nil, err
	}
	if host == "" || port == 0 {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE", "a socket needs the options host and port")
	}
	address := net.JoinHostPort(host, strconv.FormatInt(port, 10))
	if err := storage.AllowedBy(settings).Check(Name, address, "/"); err != nil {
		return nil, err
	}
	columns := types.Schema{{Name: "value", Type: types.StringType, Nullable: true}}
	if isTimed {
		columns = append(columns, types.Field{Name: "timestamp", Type: types.TimestampType, Nullable: true})
	}
	writer, err := gotype.NewRowWriter(reflect.TypeFor[[]any](), columns)
	is := pushed.Description{Name: Name + " " + address, Kind: Name, Writer: writer}
	dialer := &net.Dialer{Timeout: conf.NetworkTimeout.Get(settings)}
	rows := func(ctx context.Context, yield func([]any) bool) error {
		err := readLines(ctx, dialer, address, func(line string) bool {
			return yield([]any{line, time.Now().Truncate(time.Millisecond)}[:len(columns)])
		})
		if err != nil {
			return types.Errorf("FAILED_READ_SOURCE", "reading %s failed: %w", is.Name, err)
		}
		return nil
	}
	return pushed.Iterator(is, rows), err
}

func readLines(ctx context.Context, dialer *net.Dialer, address string, yield func(string) bool) error {
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // Nothing is written through it.
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		if !yield(strings.ToValidUTF8(lines.Text(), "\uFFFD")) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line is longer than 16 MiB")
	}
	return lines.Err()
}
