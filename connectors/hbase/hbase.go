// Package hbase lets gosql read and write the tables of Apache HBase 2. Import it for its effect:
//
//	import _ "github.com/gosql-engine/gosql/connectors/hbase"
//
// A table is then named by options:
//
//	CREATE TABLE words USING hbase OPTIONS (
//	  'hbase.zookeeper.quorum' 'zk1:2181,zk2:2181',
//	  'hbase.table'            'words',
//	  'hbase.columns.mapping'  'word STRING :key, n BIGINT info:n')
//
// Values are stored as Java's Bytes class encodes them. See docs/hbase.md.
package hbase

import "github.com/gosql-engine/gosql/internal/table/tables"

const formatName = "hbase"

func init() {
	tables.Register(formatName, tables.Server{Open: open, NewSink: newSink, Premade: true})
}
