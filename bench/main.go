// Command bench runs suites of queries on gosql and on DuckDB in turn, from the
// same files and with the same threads. It compares every answer, and prints the
// ratio of the times. It exits with 1 if an answer differs.
//
//	go run -C bench . -suite tpch,tpch:10,tpcds,text,web,small -chart chart.svg
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// config is how one suite is run.
type config struct {
	suite    suite
	scale    float64
	data     string
	queries  []int // nil for all
	repeats  int
	threads  int
	timeout  time.Duration
	delay    time.Duration // of each request to S3
	memory   bool
	listen   bool
	cores    bool
	explain  bool
	python   string // the interpreter that runs the peers, if any
	profile  string
	script   string
	spark    []string          // the referee's command, if any
	settings map[string]string // gosql's
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if os.Getenv(aloneVariable) != "" {
		err = runAlone(ctx, os.Stdin, os.Stdout)
	} else if setting := os.Getenv(proxyVariable); setting != "" {
		err = runProxy(ctx, setting, os.Stdin, os.Stdout)
	} else {
		configs, chartFile := parseFlags()
		err = runAll(ctx, configs, chartFile, os.Stdout)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() (configs []config, chartFile string) {
	c := config{settings: map[string]string{}}
	names := flag.String("suite", "tpch",
		"`names` of suites, each with a scale of its own if need be, as in tpch:10: "+suiteNames())
	flag.Float64Var(&c.scale, "scale", 1, "scale `factor` of the data")
	flag.StringVar(&c.data, "data", "data", "`folder` in which the files are made and kept")
	flag.StringVar(&chartFile, "chart", "", "SVG `file` for a chart of the suites' totals, or of one suite's queries")
	flag.BoolVar(&c.memory, "memory", runtime.GOOS == "linux",
		"run each query once more, in a process of its own, for its peak memory (Linux only)")
	flag.Func("queries", "`numbers` of the queries to run, such as 1,6,9-12 (default all)", func(list string) (err error) {
		c.queries, err = parseNumbers(list)
		return err
	})
	flag.StringVar(&c.script, "sql", "",
		"`file` of queries to run on the suite's tables in place of its own, each ending its line with ;")
	flag.BoolVar(&c.listen, "listen", false, "record gosql's events as the web UI does, to measure what that costs")
	flag.BoolVar(&c.cores, "cores", false,
		"run gosql alone, and report the time in which its workers stood idle or waited for locks")
	flag.BoolVar(&c.explain, "explain", false, "print gosql's EXPLAIN ANALYZE of each query, in place of the table")
	flag.StringVar(&c.python, "peers", "",
		"`python` with polars, datafusion and pyarrow, to time those engines too; for the suite delta, with deltalake and pyarrow")
	flag.IntVar(&c.repeats, "repeats", 3, "`runs` of each query on each engine, of which the fastest counts")
	flag.IntVar(&c.threads, "threads", runtime.GOMAXPROCS(0), "`number` of threads for each engine")
	flag.DurationVar(&c.timeout, "timeout", 2*time.Minute, "`time` after which one run fails")
	flag.DurationVar(&c.delay, "delay", 20*time.Millisecond, "`time` that the suite s3 adds to each request")
	flag.StringVar(&c.profile, "cpuprofile", "",
		"`file` for a CPU profile of further runs on gosql alone; those of allocations and lock waits get the endings .allocs and .mutex")
	flag.Func("spark", "`command` that runs real Spark behind the pipe protocol, to settle differences from DuckDB", func(command string) error {
		c.spark = strings.Fields(command)
		return nil
	})
	flag.BoolFunc("mysql", "give gosql the queries in its MySQL dialect", func(string) error {
		c.settings["gosql.sql.dialect"] = "mysql"
		return nil
	})
	flag.Func("conf", "a gosql setting, as `key=value`", func(pair string) error {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return errors.New("it takes key=value")
		}
		c.settings[key] = value
		return nil
	})
	flag.Parse()
	configs, err := c.forSuites(*names)
	if err == nil && (flag.NArg() > 0 || c.repeats < 1 || c.threads < 1 || c.profile != "" && len(configs) > 1) {
		err = errors.New("there are no arguments but flags, -repeats and -threads are 1 or more, and -cpuprofile takes one suite")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	return configs, chartFile
}

// forSuites returns a copy of c for each name or name:scale in a list.
func (c config) forSuites(list string) (configs []config, err error) {
	for item := range strings.SplitSeq(list, ",") {
		name, scale, scaled := strings.Cut(item, ":")
		one := c
		if one.suite = suites[name]; scaled {
			one.scale, err = strconv.ParseFloat(scale, 64)
		}
		if err != nil || one.suite.name == "" || one.scale <= 0 {
			return nil, fmt.Errorf("%q is not one of %s with a scale above 0", item, suiteNames())
		}
		configs = append(configs, one)
	}
	return configs, nil
}

func suiteNames() string { return strings.Join(slices.Sorted(maps.Keys(suites)), ", ") }

func parseNumbers(list string) ([]int, error) {
	const most = 999
	var numbers []int
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil || first > last || last > most {
			return nil, fmt.Errorf("%q is no query number or range of them", item)
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, n)
		}
	}
	return numbers, nil
}
