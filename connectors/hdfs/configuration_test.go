package hdfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/connectors/hdfs/internal/protocol"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
)

// Resolving touches no server, so the hosts in this file are never reached.

func configure(t *testing.T, files map[string]string) {
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	t.Setenv("HADOOP_CONF_DIR", folder)
	t.Setenv("HADOOP_USER_NAME", "alice")
}

// resolveWith takes Hadoop's properties as key=value.
func resolveWith(t *testing.T, location string, properties ...string) (storage.Path, error) {
	var settings conf.Settings
	for _, property := range properties {
		key, value, _ := strings.Cut(property, "=")
		var err error
		settings, err = settings.With("spark.hadoop."+key, value)
		require.NoError(t, err)
	}
	return storage.Resolve(location, settings)
}

func fileSystemOf(t *testing.T, location string, properties ...string) fileSystem {
	path, err := resolveWith(t, location, properties...)
	require.NoError(t, err)
	return path.Storage.(fileSystem)
}

var twoServices = map[string]string{
	"core-site.xml": "\ufeff" + `<?xml version="1.0" encoding="UTF-8"?>
		<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
		<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
		  <!-- <property><name>hadoop.security.authentication</name><value>kerberos</value></property> -->
		  <property><name> fs.defaultFS </name><value>
		    hdfs://${main}
		  </value><final>true</final><description>The default.</description></property>
		  <property><name>main</name><value>Prod</value></property>
		  <xi:include href="domain.xml"/>
		  <xi:include href="absent.xml"><xi:fallback/></xi:include>
		</configuration>`,
	"domain.xml": `<configuration>
		  <property><name>domain</name><value>${env.GOSQL_TEST_DOMAIN:-invalid}</value></property>
		</configuration>`,
	"hdfs-site.xml": `<configuration>
		  <property><name>fs.defaultFS</name><value>hdfs://logs</value></property>
		  <property><name>dfs.nameservices</name><value>Prod, logs</value></property>
		  <property><name>dfs.ha.namenodes.Prod</name><value>b, a</value></property>
		  <property><name>dfs.namenode.rpc-address.Prod.a</name><value>a.${domain}:9000</value></property>
		  <property><name>dfs.namenode.rpc-address.Prod.b</name><value>b.${domain}</value></property>
		  <property><name>dfs.namenode.rpc-address.logs</name><value>c.${domain}:8020</value></property>
		  <property><name>dfs.replication</name><value>5</value></property>
		</configuration>`,
}

func TestLocations(t *testing.T) {
	configure(t, twoServices)
	const prod = "b.invalid:8020 a.invalid:9000"
	for _, test := range []struct{ location, spelled, nameNodes string }{
		{"hdfs:///a/b", "hdfs://Prod/a/b", prod},
		{"hdfs:/a//b/", "hdfs://Prod/a/b", prod},
		{"HDFS://prod:8020/a/../../b", "hdfs://Prod/b", prod},
		{"hdfs://logs", "hdfs://logs/", "c.invalid:8020"},
		{"hdfs://Host.invalid/a%20b+c d?e#f", "hdfs://host.invalid:8020/a%20b+c d?e#f", "host.invalid:8020"},
		{"hdfs://[::1]/a", "hdfs://[::1]:8020/a", "[::1]:8020"},
		{"hdfs://127.0.0.1:9000/a@b", "hdfs://127.0.0.1:9000/a@b", "127.0.0.1:9000"},
	} {
		path, err := resolveWith(t, test.location)
		require.NoError(t, err, test.location)
		assert.Equal(t, test.spelled, path.String())
		assert.Equal(t, test.nameNodes, path.Storage.(fileSystem).client.NameNodes, test.location)
	}
}

func TestSettingsAndVariablesLieOverTheFiles(t *testing.T) {
	configure(t, twoServices)
	plain := fileSystemOf(t, "hdfs:///")
	assert.Equal(t, protocol.Layout{Replication: 5}, plain.layout)
	assert.Equal(t, fs.FileMode(0o022), plain.umask)

	set := fileSystemOf(t, "hdfs:///", "main=logs", "dfs.replication=1", "dfs.blocksize=256M",
		"fs.permissions.umask-mode=u=rwx,g=rx,o=")
	assert.Equal(t, "logs", set.authority)
	assert.Equal(t, protocol.Layout{BlockSize: 256 << 20, Replication: 1}, set.layout)
	assert.Equal(t, fs.FileMode(0o027), set.umask)

	t.Setenv("GOSQL_TEST_DOMAIN", "test")
	assert.Equal(t, "c.test:8020", fileSystemOf(t, "hdfs://logs").client.NameNodes)
}

func TestStoragesDifferByUserAndServer(t *testing.T) {
	configure(t, twoServices)
	first := fileSystemOf(t, "hdfs:///")
	assert.True(t, first == fileSystemOf(t, "hdfs://Prod/other"))
	assert.False(t, first == fileSystemOf(t, "hdfs:///", "domain=test"))
	t.Setenv("HADOOP_USER_NAME", "bob")
	assert.False(t, first == fileSystemOf(t, "hdfs:///"))
}

func TestBadConfigurationIsRefused(t *testing.T) {
	configure(t, nil)
	const host = "hdfs://127.0.0.1/a"
	for _, test := range []struct{ location, property, want string }{
		{"hdfs:///a", "x=y", "no fs.defaultFS"},
		{"hdfs:///a", "fs.defaultFS=viewfs://all", "no fs.defaultFS"},
		{"hdfs:///a", "fs.defaultFS=hdfs://${fs.defaultFS}${fs.defaultFS}", "is not a host"},
		{"hdfs://127.0.0.1:port/a", "x=y", "is not a host"},
		{"hdfs://127.0.0.1:99999/a", "x=y", "is not a host"},
		{"hdfs://a b/a", "x=y", "is not a host"},
		{"hdfs://me:secret@127.0.0.1/a", "x=y", "HADOOP_USER_NAME"},
		{"hdfs://prod/a", "dfs.ha.namenodes.prod=a", "needs dfs.namenode.rpc-address.prod.a"},
		{host, "hadoop.security.authentication=KERBEROS", "Kerberos"},
		{host, "hadoop.rpc.protection=privacy", "hadoop.rpc.protection = privacy is not supported"},
		{host, "dfs.data.transfer.protection=integrity", "dfs.data.transfer.protection = integrity is not supported"},
		{host, "dfs.encrypt.data.transfer=true", "dfs.encrypt.data.transfer = true is not supported"},
		{host, "dfs.blocksize=1000", "dfs.blocksize"},
		{host, "dfs.blocksize=99999999999t", "dfs.blocksize"},
		{host, "dfs.replication=0", "dfs.replication"},
		{host, "fs.permissions.umask-mode=099", "umask-mode"},
	} {
		_, err := resolveWith(t, test.location, test.property)
		require.ErrorContains(t, err, test.want, test)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`<configuration><property>`:                                      "core-site.xml: XML syntax error",
		`<configuration><include href="absent.xml"/></configuration>`:    "absent.xml",
		`<configuration><include href="core-site.xml"/></configuration>`: "includes itself",
	} {
		configure(t, map[string]string{"core-site.xml": text})
		_, err := resolveWith(t, "hdfs://127.0.0.1/a")
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, fs.ErrNotExist)
	}
	t.Setenv("HADOOP_CONF_DIR", filepath.Join(t.TempDir(), "absent"))
	_, err := resolveWith(t, "hdfs://127.0.0.1/a")
	assert.ErrorContains(t, err, "HADOOP_CONF_DIR cannot be read")
}
