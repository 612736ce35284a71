// Package txlog is the transaction log of a Delta Lake table, as PROTOCOL.md of delta-io/delta defines it: the actions,
// the state that they add up to, checkpoints, and commits. It is not offered to users and may change.
package txlog

import (
	"encoding/json"

	"github.com/gosql-engine/gosql/internal/table/delta/meta"
)

// Action is one line of a commit. One of its fields is set, or none for a kind that we do not know.
// All times are milliseconds since 1970.
type Action struct {
	CommitInfo *CommitInfo    `json:"commitInfo,omitempty"`
	Protocol   *meta.Protocol `json:"protocol,omitempty"`
	Metadata   *meta.Metadata `json:"metaData,omitempty"`
	Txn        *Txn           `json:"txn,omitempty"`
	Domain     *Domain        `json:"domainMetadata,omitempty"`
	Add        *Add           `json:"add,omitempty"`
	Remove     *Remove        `json:"remove,omitempty"`
	CDC        *CDC           `json:"cdc,omitempty"`
}

// PartitionValues has a file's value for the physical name of each partition column. Nil and the empty text are NULL.
// Files may share one, so it is never written.
type PartitionValues map[string]*string

// Add makes a data file part of the table.
type Add struct {
	Path               string             `json:"path"` // a URI, absolute or relative to the table
	PartitionValues    PartitionValues    `json:"partitionValues"`
	Size               int64              `json:"size"`
	ModificationTime   int64              `json:"modificationTime"`
	DataChange         bool               `json:"dataChange"`
	Stats              string             `json:"stats,omitempty"` // JSON, even where a checkpoint has it as a struct
	Tags               map[string]*string `json:"tags,omitempty"`
	DeletionVector     *DeletionVector    `json:"deletionVector,omitempty"`
	ClusteringProvider string             `json:"clusteringProvider,omitempty"`
}

// Remove takes a data file out of the table. It stays in the state as a tombstone for a while.
type Remove struct {
	Path                 string          `json:"path"`
	DeletionTimestamp    int64           `json:"deletionTimestamp,omitempty"`
	DataChange           bool            `json:"dataChange"`
	ExtendedFileMetadata bool            `json:"extendedFileMetadata,omitempty"`
	PartitionValues      PartitionValues `json:"partitionValues,omitzero"`
	Size                 int64           `json:"size,omitempty"`
	DeletionVector       *DeletionVector `json:"deletionVector,omitempty"`
}

// CDC names a file of the change feed.
type CDC struct {
	Path            string          `json:"path"`
	PartitionValues PartitionValues `json:"partitionValues"`
	Size            int64           `json:"size"`
	DataChange      bool            `json:"dataChange"`
}

// DeletionVector says where the positions of a file's deleted rows are kept.
type DeletionVector struct {
	StorageType    string `json:"storageType"`
	PathOrInlineDv string `json:"pathOrInlineDv"`
	Offset         *int64 `json:"offset,omitempty"`
	SizeInBytes    int64  `json:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality"`
}

// Txn is how far an application has come with its writes.
type Txn struct {
	AppID       string `json:"appId"`
	Version     int64  `json:"version"`
	LastUpdated *int64 `json:"lastUpdated,omitempty"`
}

// Domain is a piece of configuration that belongs to a feature or an application.
type Domain struct {
	Domain        string `json:"domain"`
	Configuration string `json:"configuration"`
	Removed       bool   `json:"removed"`
}

// CommitInfo says who made a commit, and how. The protocol lets it hold any JSON, so engines differ in its values.
type CommitInfo map[string]json.RawMessage
