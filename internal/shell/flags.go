package shell

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/observe/ui"
)

const usage = `gosql-shell runs Spark SQL on files and databases.

Usage: gosql-shell [flags] [FILE ...]

Each FILE becomes a view named after it. SQL comes from -e and -f, in the order
given, or else from standard input, with a prompt if that is a terminal.

  -e, --execute SQL        run these statements and exit
  -f, --file SCRIPT        run the statements in a file and exit
      --master URL         local, local[N], local[*] (default), or sc://HOST:PORT
      --conf KEY=VALUE     a setting
      --define NAME=VALUE  replaces ${NAME} in SQL
      --format NAME        table (default), vertical, csv, tsv, json or markdown
      --keep-formulas      in csv and tsv, put no ' before text such as =1+1
      --ui[=ADDR]          serve the web UI, by default on 127.0.0.1:4040
      --warehouse DIR      keep tables and views in this folder, for later runs
      --pipe               answer JSON lines: {"sql": "..."}
  -h, --help               print this text
      --version            print the version

Examples:
  gosql-shell --ui sales.csv        # a prompt, where .help lists the commands
  gosql-shell sales.parquet -e 'SELECT region, sum(amount) FROM sales GROUP BY ALL'
  gosql-shell -f report.sql --define day=2024-01-31 --format csv > report.csv

Results go to standard output and all else to standard error. The exit status
is 0, 1 when a statement failed, or 2 for a wrong call.
`

type options struct {
	scripts             []script
	files               []string
	master              string
	settings            conf.Settings
	format              string
	ui                  *string // its address, which is empty for the default; nil for no UI
	keepFormulas        bool
	pipe, help, version bool
}

// script is the SQL of -e, or the path of -f.
type script struct {
	text   string
	isPath bool
}

func parseFlags(args []string) (options, error) {
	o := options{format: "table"}
	flags := pflag.NewFlagSet("gosql-shell", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	addScript := func(isPath bool) func(string) error {
		return func(text string) error {
			o.scripts = append(o.scripts, script{text, isPath})
			return nil
		}
	}
	set := func(pair string) (err error) {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return errors.New("write a name, = and a value")
		}
		o.settings, err = o.settings.With(key, value)
		return err
	}
	flags.FuncP("execute", "e", "", addScript(false))
	flags.FuncP("file", "f", "", addScript(true))
	flags.StringVar(&o.master, "master", "", "")
	flags.Func("conf", "", set)
	flags.Func("define", "", set) // as in spark-sql, ${NAME} reads the setting of that name
	flags.Func("format", "", func(name string) error { return setFormat(&o.format, name) })
	const defaultAddress = "default"
	flags.Func("ui", "", func(address string) error {
		if o.ui = new(string); address == defaultAddress {
			return nil
		}
		o.ui = &address
		_, _, err := ui.ParseAddress(address)
		return err
	})
	flags.Lookup("ui").NoOptDefVal = defaultAddress
	flags.Func("warehouse", "", func(folder string) error {
		if folder == "" {
			return errors.New("name a folder")
		}
		return set(conf.WarehouseDir.Name + "=" + folder)
	})
	flags.BoolVar(&o.keepFormulas, "keep-formulas", false, "")
	flags.BoolVar(&o.pipe, "pipe", false, "")
	flags.BoolVarP(&o.help, "help", "h", false, "")
	flags.BoolVar(&o.version, "version", false, "")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if o.pipe && (o.scripts != nil || flags.Changed("format")) {
		return o, errors.New("--pipe takes its SQL from standard input and answers in JSON, so it goes with none of -e, -f and --format")
	}
	o.files = flags.Args()
	return o, nil
}
