package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

// The options, named as in hbase-spark and hbase-site.xml.
const (
	quorumOption  = "hbase.zookeeper.quorum"
	portOption    = "hbase.zookeeper.property.clientPort"
	parentOption  = "zookeeper.znode.parent"
	tableOption   = "hbase.table"
	mappingOption = "hbase.columns.mapping"
)

const defaultParent = "/hbase"

// dial opens every connection. Tests replace it, as the cluster itself tells where its region servers are.
var dial = network.Policy.Dial

// options are a table's place and its columns.
type options struct {
	client.Config
	mapping mapping
}

// readOptions also checks that the session may reach the table.
func readOptions(given map[string]string, hasPath bool, settings conf.Settings) (*options, error) {
	o := format.NewOptions(given)
	if _, hasPathOption := o.All()["path"]; hasPath || hasPathOption {
		return nil, invalid("an HBase table has no path; name it in the option %s", tableOption)
	}
	o.Bool("hbase.spark.use.hbasecontext", false) // It tells Spark where to find its configuration.
	if !strings.EqualFold(o.String("hbase.security.authentication", "simple"), "simple") {
		return nil, client.ErrKerberos
	}
	policy := network.PolicyOf(settings)
	config := client.Config{
		Quorum: readQuorum(o), Parent: readParent(o), Table: readTable(o), User: userName(), Policy: policy,
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			return dial(policy, ctx, network, address)
		},
	}
	columns, err := parseMapping(o.String(mappingOption, ""))
	if err != nil {
		o.Invalid(mappingOption, err.Error())
	}
	for _, name := range []string{quorumOption, tableOption, mappingOption} {
		if _, ok := o.Lookup(name); !ok {
			return nil, invalid("an HBase table needs the option %s", name)
		}
	}
	if err := o.Finish("HBase tables"); err != nil {
		return nil, err
	}
	read := &options{Config: config, mapping: columns}
	for _, host := range config.Quorum {
		if err := storage.AllowedBy(settings).Check(formatName, host, read.path()); err != nil {
			return nil, err
		}
	}
	return read, nil
}

func invalid(problem string, args ...any) error {
	return types.Errorf("INVALID_OPTIONS", problem, args...)
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

func readQuorum(o *format.Options) (quorum []string) {
	defaultPort := o.String(portOption, "2181")
	if !isPort(defaultPort) {
		o.Invalid(portOption, "it takes a port number")
	}
	for server := range strings.SplitSeq(o.String(quorumOption, ""), ",") {
		server = strings.TrimSpace(server)
		host, port, err := net.SplitHostPort(server)
		if err != nil {
			host, port = strings.Trim(server, "[]"), defaultPort
		}
		if host == "" || strings.ContainsAny(host, "/@ ") || !isPort(port) {
			o.Invalid(quorumOption, "it takes hosts with commas between, as in zk1:2181,zk2:2181")
		}
		quorum = append(quorum, net.JoinHostPort(host, port))
	}
	return quorum
}

func readParent(o *format.Options) string {
	parent := o.String(parentOption, defaultParent)
	if !path.IsAbs(parent) {
		o.Invalid(parentOption, "it takes a path such as /hbase")
	}
	return path.Clean(parent)
}

// readTable returns the name as hbase:meta spells it.
func readTable(o *format.Options) string {
	name := strings.TrimSpace(o.String(tableOption, ""))
	const legal = `^([\pL\pN_]+:)?[\pL\pN_][\pL\pN_.-]*$`
	if isLegal, _ := regexp.MatchString(legal, name); !isLegal {
		o.Invalid(tableOption, "it takes a name such as words, or one in a namespace, such as sales:orders")
	}
	return strings.TrimPrefix(name, "default:")
}

// userName returns who the client says that it is, as Hadoop's does without Kerberos.
func userName() string {
	name := os.Getenv("HADOOP_USER_NAME")
	if current, err := user.Current(); name == "" && err == nil {
		name = current.Username
	}
	return cmp.Or(name, "gosql")
}

// path tells the table from all others that its ZooKeeper leads to, which may serve several clusters.
func (o *options) path() string {
	if o.Parent == defaultParent {
		return "/" + o.Table
	}
	return path.Join(o.Parent, o.Table)
}

func (o *options) String() string {
	return fmt.Sprintf("%s %s%s", formatName, strings.Join(o.Quorum, ","), o.path())
}

// failed names the table in an error of the client's.
func (o *options) failed(ctx context.Context, verb string, err error) error {
	if _, hasClass := errors.AsType[*types.Error](err); err == nil || hasClass {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, client.ErrNoTable) {
		return types.Errorf("TABLE_OR_VIEW_NOT_FOUND",
			"the HBase cluster at %s has no table %s; create it there first", strings.Join(o.Quorum, ","), o.Table)
	}
	return types.Errorf("FAILED_HBASE", "cannot %s the HBase table %s: %w", verb, o.Table, err)
}
