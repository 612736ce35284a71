// Command gosql-shell runs Spark SQL on files and databases. Run it with --help, or see docs/shell.md.
package main

import (
	"context"
	"os"

	_ "github.com/gosql-engine/gosql/cluster" // for --master sc://
	_ "github.com/gosql-engine/gosql/connectors/hbase"
	_ "github.com/gosql-engine/gosql/connectors/hdfs"
	_ "github.com/gosql-engine/gosql/connectors/kafka"
	_ "github.com/gosql-engine/gosql/connectors/postgres"
	_ "github.com/gosql-engine/gosql/connectors/s3"
	_ "github.com/gosql-engine/gosql/connectors/web"
	"github.com/gosql-engine/gosql/internal/shell"
)

func main() {
	os.Exit(shell.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
