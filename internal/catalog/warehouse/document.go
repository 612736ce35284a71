package warehouse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"
)

// Version is that of the format that this release writes. Any change to the stored types needs a new one.
// Version 1 is version 2 without Sequence and without a log.
const Version = 2

// Catalog is the content of catalog.json.
type Catalog struct {
	Version int `json:"version"`
	// Sequence counts the changes that it holds. The log has those that follow.
	Sequence  int64               `json:"sequence"`
	Databases map[string]Database `json:"databases"`

	folders map[string]int // how many tables name each
}

// Database is a database, with its tables, views and functions by name.
type Database struct {
	Comment    string              `json:"comment,omitempty"`
	Properties map[string]string   `json:"properties,omitempty"`
	Tables     map[string]Table    `json:"tables,omitempty"`
	Functions  map[string]Function `json:"functions,omitempty"`
}

// Table has a Folder if its rows are the warehouse's, a View if it is one, and otherwise lies elsewhere.
type Table struct {
	Columns     []Column          `json:"columns"`
	Comment     string            `json:"comment,omitempty"`
	Properties  map[string]string `json:"properties,omitempty"`
	Created     time.Time         `json:"created"`
	Format      string            `json:"format,omitempty"`
	Options     map[string]string `json:"options,omitempty"`
	Folder      string            `json:"folder,omitempty"`
	Location    string            `json:"location,omitempty"`
	PartitionBy []string          `json:"partitionBy,omitempty"`
	ClusterBy   []string          `json:"clusterBy,omitempty"`
	Buckets     *Buckets          `json:"buckets,omitempty"`
	View        *View             `json:"view,omitempty"`
}

// Column is a column, or a function's parameter. Its type and default are in Spark SQL.
type Column struct {
	Name       string            `json:"name"`
	Type       string            `json:"type"`
	NotNull    bool              `json:"notNull,omitempty"`
	Comment    string            `json:"comment,omitempty"`
	Default    string            `json:"default,omitempty"`
	Settings   map[string]string `json:"settings,omitempty"` // that Default is parsed with
	Statistics []string          `json:"statistics,omitempty"`
}

// Buckets is a CLUSTERED BY clause.
type Buckets struct {
	Count   int      `json:"count"`
	Columns []string `json:"columns"`
	SortBy  []string `json:"sortBy,omitempty"`
}

// Definition is SQL text, and the circumstances in which it was written. The dialect is one of the settings.
type Definition struct {
	Text     string            `json:"text"`
	Database string            `json:"database"`
	Settings map[string]string `json:"settings"`
}

// View is the query of a view.
type View struct {
	Definition
	Mode         string   `json:"mode"`
	QueryColumns []string `json:"queryColumns"`
	Renamed      bool     `json:"renamed,omitempty"`
}

// Function is a SQL function, which has either Returns or ReturnColumns. Its text is what follows RETURN.
type Function struct {
	Definition
	Parameters    []Column `json:"parameters,omitempty"`
	Returns       string   `json:"returns,omitempty"`
	ReturnColumns []Column `json:"returnColumns,omitempty"`
	Comment       string   `json:"comment,omitempty"`
	Determinism   string   `json:"determinism,omitempty"`
	DataAccess    string   `json:"dataAccess,omitempty"`
}

// decode reads the catalog or an entry of its log.
func decode[T Catalog | entry](name string, data []byte, into *T) error {
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil || head.Version < 1 {
		return fmt.Errorf("%s is damaged, or is not a gosql catalog", name)
	}
	if head.Version > Version {
		return fmt.Errorf("it has format version %d, and this release of gosql reads up to version %d; use a newer release",
			head.Version, Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // They would be lost at the next change.
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

func decodeCatalog(data []byte) (*Catalog, error) {
	c := &Catalog{Databases: map[string]Database{}, folders: map[string]int{}}
	if err := decode(catalogName, data, c); err != nil {
		return nil, err
	}
	for _, d := range c.Databases {
		for _, t := range d.Tables {
			if err := checkFolder(t.Folder); err != nil {
				return nil, fmt.Errorf("%s is damaged: %w", catalogName, err)
			}
			c.count(t, 1)
		}
	}
	return c, nil
}

// checkFolder refuses a table's folder that lies anywhere but among the others. It may be "".
func checkFolder(folder string) error {
	if folder != "" && (!filepath.IsLocal(folder) || folder != filepath.Base(folder) || folder == ".") {
		return fmt.Errorf("%q is not the name of a folder", folder)
	}
	return nil
}

func encode[T *Catalog | entry](document T) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return data.Bytes(), err
}
