// Package hdfs lets a session read and write hdfs:// paths. Import it for that effect alone:
//
//	import _ "github.com/gosql-engine/gosql/connectors/hdfs"
//
// A path is hdfs://host:port/path, hdfs://nameservice/path or hdfs:///path. Name services and the default file system
// come from the files in HADOOP_CONF_DIR and from spark.hadoop.* settings, and the user from HADOOP_USER_NAME.
// Kerberos is not supported. See docs/hdfs.md.
package hdfs

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path"
	"strings"

	"github.com/gosql-engine/gosql/connectors/hdfs/internal/protocol"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

const (
	scheme      = "hdfs"
	defaultPort = "8020"
)

func init() { storage.Register(scheme, resolve) }

func resolve(location string, settings conf.Settings) (storage.Path, error) {
	authority, name := split(location)
	if strings.Contains(authority, "@") { // The message leaves the location out, since it may hold a password.
		return storage.Path{}, errors.New("an hdfs:// path takes no login; set HADOOP_USER_NAME")
	}
	files, err := newFileSystem(authority, settings)
	if err != nil {
		return storage.Path{}, fmt.Errorf("%s: %w", location, err)
	}
	return storage.Path{Storage: files, Name: name}, nil
}

// split divides hdfs://authority/name or hdfs:/name. The name is literal text.
func split(location string) (authority, name string) {
	_, name, _ = strings.Cut(location, ":")
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		authority, name, _ = strings.Cut(rest, "/")
	}
	return authority, path.Clean("/" + name)
}

func newFileSystem(authority string, settings conf.Settings) (fileSystem, error) {
	hadoop, err := loadConfiguration(settings)
	if err != nil {
		return fileSystem{}, err
	}
	if err := checkSecurity(hadoop); err != nil {
		return fileSystem{}, err
	}
	files := fileSystem{allowed: storage.AllowedBy(settings)}
	var nameNodes []string
	if files.authority, nameNodes, err = findNameNodes(hadoop, authority); err != nil {
		return fileSystem{}, err
	}
	files.client = protocol.Client{
		NameNodes:    strings.Join(nameNodes, " "),
		UseHostNames: hadoop.is("dfs.client.use.datanode.hostname", "true"),
		Policy:       network.PolicyOf(settings),
	}
	if files.client.User, err = userName(); err != nil {
		return fileSystem{}, err
	}
	if files.layout, err = layoutIn(hadoop); err != nil {
		return fileSystem{}, err
	}
	files.umask, err = umaskIn(hadoop)
	return files, err
}

func userName() (string, error) {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name, nil
	}
	current, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("set HADOOP_USER_NAME, since the system names no user: %s", err.Error())
	}
	return current.Username[strings.LastIndex(current.Username, `\`)+1:], nil // Windows puts a domain first.
}
