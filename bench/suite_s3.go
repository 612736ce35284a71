package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	_ "github.com/gosql-engine/gosql/connectors/s3"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
)

// s3Suite runs TPC-H on local files and on their copies in an S3 server, whose requests a proxy holds back.
var s3Suite = suite{name: "s3", alone: runS3}

const s3Bucket = "gosql-bench"

// s3Run is one run of the suite.
type s3Run struct {
	config
	report
	duck          *duckDB
	local, remote []table
	proxy         *slowProxy
}

func runS3(ctx context.Context, c config, out io.Writer) (err error) {
	server, err := url.Parse(os.Getenv("GOSQL_TEST_S3"))
	if err != nil {
		return err
	}
	if address, err := netip.ParseAddrPort(server.Host); err != nil || !address.Addr().IsLoopback() {
		return errors.New("the suite s3 needs GOSQL_TEST_S3 to name a server on loopback, such as http://127.0.0.1:8333")
	}
	if err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true"); err != nil {
		return err
	}
	r := &s3Run{config: c, report: report{out: out}}
	r.suite = tpc("tpch", "dbgen")
	if r.local, err = r.suite.tables(ctx, c.data, c.scale); err != nil {
		return err
	}
	if err := r.upload(ctx, server.String()); err != nil {
		return err
	}
	if r.proxy, err = startProxy(ctx, server.Host, c.delay); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.proxy.stop()) }()
	if r.duck, err = openDuckDB(ctx, r.local, c.threads); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.duck.Close()) }()
	return errors.Join(r.timeQueries(ctx, false), r.timeQueries(ctx, true), r.weighColumn(ctx), r.err)
}

// openRemote returns a session that reads through the proxy.
func (r *s3Run) openRemote(ctx context.Context, tables []table, cached bool) (*gosql, error) {
	settings := r.settingsFor("http://" + r.proxy.address)
	if !cached {
		settings[conf.NetworkCache.Name] = "0"
	}
	return openGosql(ctx, tables, r.threads, settings)
}

func (r *s3Run) settingsFor(endpoint string) map[string]string {
	settings := map[string]string{
		"spark.hadoop.fs.s3a.endpoint":   endpoint,
		"spark.hadoop.fs.s3a.access.key": os.Getenv("AWS_ACCESS_KEY_ID"),
		"spark.hadoop.fs.s3a.secret.key": os.Getenv("AWS_SECRET_ACCESS_KEY"),
	}
	maps.Copy(settings, r.settings)
	return settings
}

// upload copies the files that the server does not have yet.
func (r *s3Run) upload(ctx context.Context, endpoint string) (err error) {
	keys := credentials.NewStaticCredentialsProvider(os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), "")
	api := sdk.New(sdk.Options{BaseEndpoint: &endpoint, Region: "us-east-1", Credentials: keys})
	if _, err := api.HeadBucket(ctx, &sdk.HeadBucketInput{Bucket: new(s3Bucket)}); err != nil {
		if _, err := api.CreateBucket(ctx, &sdk.CreateBucketInput{Bucket: new(s3Bucket)}); err != nil {
			return err
		}
	}
	var settings conf.Settings
	for key, value := range r.settingsFor(endpoint) {
		if settings, err = settings.With(key, value); err != nil {
			return err
		}
	}
	for _, t := range r.local {
		info, err := os.Stat(t.path)
		if err != nil {
			return err
		}
		source := t.path
		t.path = fmt.Sprintf("s3://%s/tpch-%g/%d/%s", s3Bucket, r.scale, info.ModTime().Unix(), filepath.Base(source))
		if err := copyIfMissing(ctx, source, t.path, settings); err != nil {
			return err
		}
		r.remote = append(r.remote, t)
	}
	return nil
}

func copyIfMissing(ctx context.Context, source, location string, settings conf.Settings) error {
	target, err := storage.Resolve(location, settings)
	if err != nil {
		return err
	}
	if exists, err := target.Exists(ctx); exists || err != nil {
		return err
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	w, err := target.Create(ctx, storage.Usual)
	if err != nil {
		return err
	}
	if _, err := io.Copy(w, file); err != nil {
		return errors.Join(err, w.Abort())
	}
	return w.Finish(ctx)
}

// s3Line is the runs of a query that count, or their sums.
type s3Line struct {
	local, remote cost
	traffic
	serverCPU time.Duration
}

func (l s3Line) plus(more s3Line) s3Line {
	add := func(a, b cost) cost { return cost{wall: a.wall + b.wall, cpu: a.cpu + b.cpu} }
	moved := traffic{l.Requests + more.Requests, l.Bytes + more.Bytes, l.CPU + more.CPU}
	return s3Line{add(l.local, more.local), add(l.remote, more.remote), moved, l.serverCPU + more.serverCPU}
}

const s3Columns = "| %-5s | %8s | %8s | %5s | %8s | %6s | %9s | %8s | %9s | %10s |\n"

func (r *s3Run) printLine(name string, l s3Line) {
	r.printf(s3Columns, name, milliseconds(l.local.wall), milliseconds(l.remote.wall),
		fmt.Sprintf("%.2f", l.remote.wall.Seconds()/l.local.wall.Seconds()), fmt.Sprint(l.Requests), mebibytes(l.Bytes),
		milliseconds(l.local.cpu), milliseconds(l.remote.cpu), milliseconds(l.CPU), milliseconds(l.serverCPU))
}

func (r *s3Run) timeQueries(ctx context.Context, cached bool) (err error) {
	queries, err := r.chosenQueries(ctx, r.duck.db)
	if err != nil {
		return err
	}
	local, err := openGosql(ctx, r.local, r.threads, r.settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, local.Close()) }()
	remote, err := r.openRemote(ctx, r.remote, cached)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remote.Close()) }()

	cache := "no cache"
	if cached {
		cache = "the cache"
	}
	r.printf("tpch at scale %g from S3, with %s added to each request and %s, %d threads, fastest of %d runs\n\n",
		r.scale, r.delay, cache, r.threads, r.repeats)
	r.printf(s3Columns, "query", "local ms", "S3 ms", "ratio", "requests", "MiB", "local CPU", "S3 CPU", "proxy CPU", "server CPU")
	r.printf("|-------|---------:|---------:|------:|---------:|-------:|----------:|---------:|----------:|-----------:|\n")
	var total, firsts s3Line
	for _, q := range queries {
		l, first, err := r.timeQuery(ctx, q, local, remote)
		if err != nil {
			return fmt.Errorf("query %d: %w", q.number, err)
		}
		r.printLine(strconv.Itoa(q.number), l)
		total, firsts = total.plus(l), firsts.plus(first)
	}
	r.printLine("total", total)
	r.printLine("first", firsts)
	r.printf("\nThe last line adds up each query's first run. Every answer agrees with DuckDB's.\n\n")
	if r.profile != "" && !cached {
		return profile(ctx, r.config, queries, remote)
	}
	return nil
}

// timeQuery runs a query on the local files and on the remote ones in turn, and checks every answer.
func (r *s3Run) timeQuery(ctx context.Context, q query, local, remote engine) (best, first s3Line, _ error) {
	once := r.config
	once.repeats = 1
	expected := measure(ctx, once, q, local, r.duck)
	if expected.err != nil {
		return best, first, expected.err
	}
	for i := range r.repeats {
		answer, took, err := timed(ctx, r.timeout, local, q.spark)
		if err != nil {
			return best, first, err
		}
		if i == 0 || took.wall < best.local.wall {
			best.local = took
		}
		remoteAnswer, next, err := r.watch(ctx, remote, q.spark)
		if err != nil {
			return best, first, err
		}
		if next.local = best.local; i == 0 || next.remote.wall < best.remote.wall {
			best = next
		}
		if i == 0 {
			first = next
		}
		if err := errors.Join(expected.check(answer), expected.check(remoteAnswer)); err != nil {
			return best, first, err
		}
	}
	return best, first, nil
}

// watch runs a query on remote files, and notes what the proxy and the server did meanwhile.
func (r *s3Run) watch(ctx context.Context, remote engine, text string) (answer result, l s3Line, err error) {
	if _, err := r.proxy.take(); err != nil {
		return answer, l, err
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	before := processCPU(os.Getenv("GOSQL_TEST_S3_PID"))
	cells, took, err := clocked(ctx, remote, text)
	if err != nil {
		return answer, l, err
	}
	l.remote, l.serverCPU = took, processCPU(os.Getenv("GOSQL_TEST_S3_PID"))-before
	if l.traffic, err = r.proxy.take(); err != nil {
		return answer, l, err
	}
	answer, err = cells()
	return answer, l, err
}

// processCPU returns the processor time of a process on Linux, in steps of 10 ms, or 0 if it is unknown.
func processCPU(pid string) (used time.Duration) {
	const userTime, tick = 11, 10 * time.Millisecond // counted from the field after the name; the system's time follows
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	_, rest, _ := strings.Cut(string(stat), ") ")
	if fields := strings.Fields(rest); len(fields) > userTime+1 {
		for _, field := range fields[userTime : userTime+2] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}

// weighColumn compares what a new session fetches for a query on one column, footer and all, with that column's size.
func (r *s3Run) weighColumn(ctx context.Context) error {
	at := slices.IndexFunc(r.local, func(t table) bool { return t.name == "lineitem" })
	for _, column := range []string{"l_extendedprice", "l_quantity"} {
		var size int64
		const sizeOf = "SELECT sum(total_compressed_size)::BIGINT FROM parquet_metadata(?) WHERE path_in_schema = ?"
		if err := r.duck.db.QueryRowContext(ctx, sizeOf, r.local[at].path, column).Scan(&size); err != nil {
			return err
		}
		moved, err := r.trafficOf(ctx, r.remote[at], "SELECT sum("+column+") FROM lineitem")
		if err != nil {
			return err
		}
		r.printf("The sum of %s, in a new session: %d requests and %d bytes, which is %.3f times the column's %d.\n",
			column, moved.Requests, moved.Bytes, float64(moved.Bytes)/float64(size), size)
	}
	return nil
}

func (r *s3Run) trafficOf(ctx context.Context, t table, text string) (_ traffic, err error) {
	if _, err := r.proxy.take(); err != nil {
		return traffic{}, err
	}
	remote, err := r.openRemote(ctx, []table{t}, false)
	if err != nil {
		return traffic{}, err
	}
	once := r.config
	once.repeats = 1
	o := measure(ctx, once, query{duck: text, spark: text}, remote, r.duck)
	moved, err := r.proxy.take()
	return moved, errors.Join(o.err, err, remote.Close())
}
