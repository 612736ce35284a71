package folder

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// streamSink is a folder that takes the batches of one query. A batch writes its files in place, and commits them
// by putting its entry into the log. Only one run can put an entry, so none takes a lock.
type streamSink struct {
	layout *transaction // has the columns and the encoding, and holds nothing
	path   storage.Path
	output stream.Output
	run    string // is in the name of each file of this run
	last   int64  // the last batch that the log has, or -1
	// retention, if it is positive, is how old a file may be and stay in the log.
	retention time.Duration
}

// streamOwnerName is the file in the log that has a [streamOwner]. Spark passes over it.
const streamOwnerName = "_gosql_query"

// streamOwner says whose batches a log has. It is put just before the first of them, and is a stored format.
type streamOwner struct {
	Version     int      `json:"version"`
	Query       string   `json:"query"`
	Format      string   `json:"format"`
	PartitionBy []string `json:"partitionBy,omitempty"`
}

// streamedName matches the names that our streams give, which start with the number of the batch.
var streamedName = regexp.MustCompile(`^part-(\d{10,18})-stream-[a-z2-7]{13}-`)

// streamedBatch returns the batch that has written a file, or -1 if it is no file of a stream of ours.
func streamedBatch(name string) int64 {
	if !strings.Contains(name, "-stream-") { // Each file of each listing is asked about.
		return -1
	}
	match := streamedName.FindStringSubmatch(name)
	if match == nil {
		return -1
	}
	return batchOf(match[1])
}

// NewStreamSink returns the sink of a streaming query in a folder, which it makes if need be.
func NewStreamSink(
	ctx context.Context, root storage.Path, target table.Target, output stream.Output, settings conf.Settings,
) (stream.Sink, error) {
	if output.Mode != stream.Append {
		return nil, types.Errorf("STREAMING_OUTPUT_MODE.UNSUPPORTED_DATASOURCE",
			"%s files take only the output mode append, not %s; use Delta or ForeachBatch", target.Format, output.Mode)
	}
	source, err := format.NewSource(target.Options, settings, nil)
	if err != nil {
		return nil, err
	}
	source.Options.Allow("path")
	files := &sink{path: root, kind: strings.ToLower(target.Format), source: source}
	if _, err := files.open(target.PartitionBy); err != nil {
		return nil, err
	}
	s := &streamSink{path: root, output: output, run: strings.ToLower(rand.Text()[:13]), last: -1}
	s.retention, _ = stream.ReadDuration(source.Options, "retention")
	s.layout = files.newTransaction(table.Intent{Schema: output.Schema, Mode: table.Append})
	if err := s.layout.chooseEncoding(); err != nil {
		return nil, err
	}
	if err := s.checkPlace(ctx); err != nil {
		return nil, err
	}
	if err := s.openLog(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *streamSink) String() string { return s.layout.kind + " " + s.path.String() }
func (s *streamSink) Close() error   { return nil }

func (s *streamSink) logFile(name string) storage.Path { return s.path.Join(streamLogName, name) }

func (s *streamSink) checkPlace(ctx context.Context) error {
	if err := s.path.CheckWritable(); err != nil {
		return err
	}
	if err := s.layout.checkPath(ctx); err != nil {
		return err
	}
	if err := CheckUnowned(ctx, s.path); err != nil {
		return err
	}
	owner, err := findLogOwner(ctx, s.layout.followed)
	if err != nil {
		return rolling.Failed(s.path, err)
	}
	return owner.refuse("written as plain files")
}

// openLog finds how far the query has come, and makes sure that readers go by the log before any file is written.
func (s *streamSink) openLog(ctx context.Context) error {
	log := s.logFile("")
	entries, err := log.Entries(ctx)
	if storage.UnlessMissing(err) != nil {
		return rolling.Failed(s.path, err)
	}
	hasLog := err == nil
	for _, entry := range entries {
		s.last = max(s.last, batchOf(entry.Name))
	}
	if err := s.checkOwner(ctx, s.last >= 0); err != nil {
		return err
	}
	if err := stream.CheckProgress(s.path.String(), s.last, s.output.FirstBatch); err != nil || hasLog {
		return err
	}
	switch _, hasFile, err := firstKeys(ctx, s.path); {
	case err != nil:
		return rolling.Failed(s.path, err)
	case hasFile:
		return types.Errorf("PATH_ALREADY_EXISTS",
			"%s has files, which readers would no longer see once a stream writes there; give the stream a folder of its own",
			s.path)
	}
	return rolling.Failed(s.path, log.MakeFolders(ctx))
}

func (s *streamSink) owner() streamOwner {
	return streamOwner{Version: 1, Query: s.output.QueryID, Format: s.layout.kind, PartitionBy: s.layout.keyNames}
}

// checkOwner refuses the log of another query, whose batch numbers would pass for this one's.
func (s *streamSink) checkOwner(ctx context.Context, isNeeded bool) error {
	at := s.logFile(streamOwnerName)
	data, err := at.ReadAll(ctx)
	var found streamOwner
	switch {
	case err == nil:
		err = json.Unmarshal(data, &found)
	case errors.Is(err, fs.ErrNotExist) && isNeeded:
		return types.Errorf("PATH_ALREADY_EXISTS", "%s is the output of a stream of Spark's; write to another folder", s.path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	switch own := s.owner(); {
	case err != nil:
		return format.Failed(at.String(), err)
	case found.Version != own.Version:
		return format.Failed(at.String(), fmt.Errorf("it has version %d, and this release reads version 1", found.Version))
	case found.Query != own.Query:
		return types.Errorf("PATH_ALREADY_EXISTS", "%s is the output of another streaming query, %s; "+
			"go on from the checkpoint of that, write to another folder, or delete this one", s.path, found.Query)
	case found.Format != own.Format || !slices.EqualFunc(found.PartitionBy, own.PartitionBy, strings.EqualFold):
		return types.Errorf("INVALID_OPTIONS", "the query has written %s as %s, partitioned by (%s), and cannot change that",
			s.path, found.Format, strings.Join(found.PartitionBy, ", "))
	}
	return nil
}

// claim makes the log this query's, unless another has come first.
func (s *streamSink) claim(ctx context.Context) error {
	data, err := json.Marshal(s.owner())
	if err == nil {
		err = s.logFile(streamOwnerName).PutIfAbsent(ctx, data, storage.Usual)
	}
	if errors.Is(err, fs.ErrExist) {
		return s.checkOwner(ctx, true)
	}
	return rolling.Failed(s.path, err)
}

func (s *streamSink) Batch(_ context.Context, id int64) (*table.Sink, table.SaveMode, error) {
	to := s.layout.Sink
	to.Begin = func(ctx context.Context, scope *table.Scope, _ table.Intent) (table.Transaction, error) {
		if id <= s.last {
			s.sweep(ctx, id)
			return nil, table.ErrSkipped
		}
		b := &streamBatch{streamSink: s, id: id, made: rolling.Unlogged{Root: s.path, HadRoot: true}}
		b.files, b.names = s.layout.files(), newNames("", "")
		b.files.Create = b.create
		scope.OnEnd(func() { b.made.Discard(ctx) })
		return b, nil
	}
	return &to, table.Append, nil
}

// streamBatch is the transaction of one batch.
type streamBatch struct {
	*streamSink
	id    int64
	files *rolling.Files
	names *names
	made  rolling.Unlogged
}

func (b *streamBatch) create(ctx context.Context, partition []string) (rolling.File, error) {
	folder, task := b.layout.folderOf(partition), table.TaskOf(ctx)
	name := fmt.Sprintf("part-%010d-stream-%s-%05d.c%05d", b.id, b.run, task, b.names.count(series{folder, task}))
	return b.made.Create(ctx, path.Join(folder, name+b.files.Encoding.Ending), partition)
}

func (b *streamBatch) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	return b.files.NewWriter(ctx, budget), nil
}

func (b *streamBatch) Parts(context.Context, [][]string) ([]table.Part, error) {
	return nil, errors.New("a stream only appends to a folder")
}

func (b *streamBatch) Commit(ctx context.Context, change table.Change) error {
	var files []*rolling.Made
	for _, part := range change.Add {
		if file, ok := part.(*rolling.Made); ok {
			files = append(files, file)
		} else if b.id == 0 { // A file with no rows gives readers the schema.
			empty, err := b.files.Empty(ctx)
			if err != nil {
				return err
			}
			files = append(files, empty.(*rolling.Made))
		}
	}
	lease := b.output.Pool.Lease()
	defer lease.Release()
	content, err := b.entryOf(ctx, lease, b.id, files)
	if err != nil {
		return err
	}
	if err := b.made.Sync(ctx); err != nil {
		return err
	}
	if b.id == 0 {
		if err := b.claim(ctx); err != nil {
			return err
		}
	}
	if err := b.put(ctx, content); err != nil {
		return err
	}
	b.last = b.id
	noteCommit(b.layout.followed)
	if isCompaction(b.id) {
		b.pruneLog(ctx)
	}
	if b.id > b.output.FirstBatch {
		return nil
	}
	b.sweep(ctx, b.id)
	return ctx.Err() // If that was cut short, the next run skips the batch and sweeps again.
}

// put is the commit. If its outcome is not known, the files stay, and the next run finds out.
func (b *streamBatch) put(ctx context.Context, content []byte) error {
	entry := b.logFile(entryName(b.id))
	b.made.MayBeLogged = true
	err := entry.PutIfAbsent(ctx, content, storage.Usual)
	if !errors.Is(err, fs.ErrExist) {
		return rolling.Failed(b.path, err)
	}
	isOwn, err := b.hasEntry(ctx, content)
	if err != nil || isOwn { // A put that is sent twice can lose to itself.
		return rolling.Failed(b.path, err)
	}
	b.made.MayBeLogged = false
	return types.Errorf("CONCURRENT_WRITE", "another run has written batch %d to %s first", b.id, b.path)
}

// hasEntry reports whether the log's entry for the batch has some content.
func (b *streamBatch) hasEntry(ctx context.Context, content []byte) (bool, error) {
	entries, err := b.describeEntries(ctx, b.id, b.id+1)
	if err != nil || entries[0].Size != int64(len(content)) {
		return false, err
	}
	rest := content[len(streamLogVersion):]
	err = eachLine(ctx, b.path, entries[0], func(line []byte) error {
		if len(rest) > 0 && bytes.HasPrefix(rest[1:], line) {
			rest = rest[1+len(line):]
		}
		return nil
	})
	return len(rest) == 0, err
}

func isCompaction(batch int64) bool { return (batch+1)%compactInterval == 0 }

func entryName(batch int64) string {
	if isCompaction(batch) {
		return strconv.FormatInt(batch, 10) + compactEnding
	}
	return strconv.FormatInt(batch, 10)
}
