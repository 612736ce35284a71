package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/connect/client"
	"github.com/gosql-engine/gosql/internal/connect/translate"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const (
	// reportInterval is how often the server is asked for a query's progress. It tells of the query's end at once.
	reportInterval = time.Second
	// stopTimeout outlasts the client's retries.
	stopTimeout = time.Minute
)

func (r *remote) IsStreaming(ctx context.Context, tree syntax.Relation) (bool, error) {
	relation, err := r.relation(ctx, tree)
	if err != nil {
		return false, tree.Pos().Locate(err)
	}
	question := &wire.Question{Plan: &wire.Plan{Relation: relation}}
	answer, err := r.client.Analyze(ctx, &wire.AnalyzeRequest{IsStreaming: question})
	return answer.GetIsStreaming().GetYes(), tree.Pos().Locate(err)
}

func (r *remote) OpenStream(ctx context.Context, tree syntax.Relation, spec microbatch.Spec) (engine.StreamRun, error) {
	command, err := prepare(ctx, r, func(t *translate.Translator) *wire.Command { return t.StartStream(tree, spec) })
	if err != nil {
		return nil, err
	}
	s := &remoteStream{client: r.client, sink: spec.Target.Format, report: spec.Report}
	// A start that was cut short could leave a query running under an ID that nobody knows. So it goes on, and is undone.
	started := make(chan error)
	go func() {
		err := s.start(context.WithoutCancel(ctx), command)
		select {
		case started <- err:
		case <-ctx.Done():
			s.report = func(event.Progress) {}
			if err := s.stop(ctx); err != nil {
				r.logger.Warn("the start of a streaming query was not undone", "error", err)
			}
		}
	}()
	select {
	case err := <-started:
		return s, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// remoteStream is the [engine.StreamRun] of a query that runs on the server.
type remoteStream struct {
	client *client.Client
	id     *wire.StreamId // nil unless the query has started
	sink   string
	report func(event.Progress)

	mu   sync.Mutex // keeps the reports in order
	next int64      // the batches before it have been reported
}

func (s *remoteStream) start(ctx context.Context, command *wire.Command) error {
	err := s.client.Execute(ctx, &wire.Plan{Command: command}, func(response *wire.ExecuteResponse) error {
		s.id = cmp.Or(response.GetStreamStarted().GetStream(), s.id)
		return nil
	})
	if s.id != nil {
		return nil // Whatever has broken since, the query runs, and Run must see to it.
	}
	return cmp.Or(err, types.Errorf("CONNECT.SERVER_ERROR", "the server did not name the streaming query that it started"))
}

func (s *remoteStream) IDs() (id, runID string) { return s.id.Id, s.id.RunId }

// Describe knows no sources, which the server names only in its reports.
func (s *remoteStream) Describe() (sources []string, sink string) { return nil, s.sink }

func (s *remoteStream) ask(ctx context.Context, command *wire.StreamCommand) (result *wire.StreamResult, err error) {
	command.Stream = s.id
	plan := &wire.Plan{Command: &wire.Command{Stream: command}}
	err = s.client.Execute(ctx, plan, func(response *wire.ExecuteResponse) error {
		result = cmp.Or(response.Stream, result)
		return nil
	})
	return result, err
}

// Run follows the query. However that ends, it stops the query, which would otherwise go on unseen.
func (s *remoteStream) Run(ctx context.Context) error {
	err := s.follow(ctx)
	stopErr := s.stop(ctx)
	if stopErr != nil && ctx.Err() != nil {
		return stopErr // Joined with the context's error, it would pass for a clean stop.
	}
	return errors.Join(err, stopErr)
}

func (s *remoteStream) follow(ctx context.Context) error {
	for {
		timeout := &wire.Timeout{Milliseconds: new(reportInterval.Milliseconds())}
		result, err := s.ask(ctx, &wire.StreamCommand{AwaitEnd: timeout})
		if err != nil || result.GetEnded().GetYes() {
			return causeOf(err)
		}
		if err := s.reportBatches(ctx); err != nil {
			return err
		}
	}
}

// stop ends the query if it runs, and reports its last batches. It does so even after ctx has ended.
func (s *remoteStream) stop(ctx context.Context) error {
	if s.id == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if _, err := s.ask(ctx, &wire.StreamCommand{Stop: true}); err != nil {
		return fmt.Errorf("the run %s may go on, as the server has not confirmed its end: %w", s.id.RunId, err)
	}
	return s.reportBatches(ctx)
}

func (s *remoteStream) ProcessAllAvailable(ctx context.Context) error {
	_, err := s.ask(ctx, &wire.StreamCommand{ProcessAllAvailable: true})
	if types.HasClass(err, "STREAM_FAILED") {
		<-ctx.Done() // Run is about to return, and the caller then finds the query ended.
	}
	if err != nil {
		return err
	}
	return s.reportBatches(ctx)
}

// reportBatches passes on the progress that is new. It asks for all that the server has only if the last is not enough.
func (s *remoteStream) reportBatches(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	batches, latest, err := s.progress(ctx, &wire.StreamCommand{LastProgress: true})
	if latest > s.next {
		batches, _, err = s.progress(ctx, &wire.StreamCommand{RecentProgress: true})
	}
	for _, p := range batches {
		if p.BatchID >= s.next {
			s.next = p.BatchID + 1
			s.report(p)
		}
	}
	return err
}

// progress returns the reports that are of batches, and the batch ID in the last report of any kind.
func (s *remoteStream) progress(
	ctx context.Context, command *wire.StreamCommand,
) (batches []event.Progress, latest int64, err error) {
	result, err := s.ask(ctx, command)
	for _, text := range result.GetProgress().GetJson() {
		p, isBatch, err := translate.Progress(text)
		if err != nil {
			return nil, 0, err
		}
		latest = p.BatchID
		if isBatch {
			batches = append(batches, p)
		}
	}
	return batches, latest, err
}

var namedCause = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)terminated with exception: \[([A-Z0-9_.]+)\] (.*)`)
})

// causeOf returns the error that a query's failure quotes, if that has a class, so that a program can test for it.
func causeOf(err error) error {
	if failure, ok := errors.AsType[*types.Error](err); ok {
		if match := namedCause().FindStringSubmatch(failure.Message); match != nil {
			return types.Errorf(match[1], "%s", match[2])
		}
	}
	return err
}
