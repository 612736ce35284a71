// Package enginetest runs SQL for the tests of data sources. It is not offered to users and may change.
package enginetest

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Session is an engine that lasts as long as a test.
type Session struct {
	*engine.Engine
	Log bytes.Buffer
	t   testing.TB
}

// Start returns a session in UTC, with further settings as key=value.
func Start(t testing.TB, settings ...string) *Session {
	t.Helper()
	s, values := &Session{t: t}, conf.Settings{}
	var err error
	for _, pair := range append([]string{conf.TimeZone.Name + "=UTC"}, settings...) {
		key, value, _ := strings.Cut(pair, "=")
		values, err = values.With(key, value)
		require.NoError(t, err)
	}
	logger := slog.New(slog.NewTextHandler(&s.Log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s.Engine, err = engine.New(engine.Options{Master: "local[2]", Settings: values, Logger: logger})
	require.NoError(t, err)
	t.Cleanup(func() { s.Stop() })
	return s
}

// Try returns a statement's rows, each as its cells as spark-sql prints them, joined by "|".
func (s *Session) Try(text string) (rows []string, err error) {
	frame, err := s.SQL(s.t.Context(), text, engine.Args{})
	if err != nil {
		return nil, err
	}
	err = frame.Run(s.t.Context(), func(b *vector.Batch) error {
		rows = append(rows, tabletest.Print(b, s.Settings().Current())...)
		return nil
	})
	return rows, err
}

// Do runs statements that must succeed, and returns the rows of the last.
func (s *Session) Do(statements ...string) (rows []string) {
	s.t.Helper()
	for _, text := range statements {
		var err error
		rows, err = s.Try(text)
		require.NoError(s.t, err, text)
	}
	return rows
}

// Want checks a statement's rows.
func (s *Session) Want(text string, rows ...string) {
	s.t.Helper()
	require.Equal(s.t, rows, s.Do(text), text)
}

// Refuse checks that a statement fails with a message that has all the parts, and returns the message.
func (s *Session) Refuse(text string, parts ...string) string {
	s.t.Helper()
	_, err := s.Try(text)
	require.Error(s.t, err, text)
	for _, part := range parts {
		require.ErrorContains(s.t, err, part, text)
	}
	return err.Error()
}

// Schema returns a query's columns, as in struct<a:int>.
func (s *Session) Schema(text string) string {
	s.t.Helper()
	frame, err := s.SQL(s.t.Context(), text, engine.Args{})
	require.NoError(s.t, err, text)
	schema, err := frame.Schema(s.t.Context())
	require.NoError(s.t, err, text)
	return schema.String()
}
