package storage_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
)

func confinedTo(t *testing.T, urls string) storage.Allowed {
	settings, err := conf.Settings{}.With(conf.FilesRoot.Name, t.TempDir())
	require.NoError(t, err)
	settings, err = settings.With(conf.AllowedURLs.Name, urls)
	require.NoError(t, err)
	return storage.AllowedBy(settings)
}

func TestAPrefixAllowsWholeNamesOnOneServer(t *testing.T) {
	allowed := confinedTo(t, "s3a://lake/raw data/, https://Files.example/a%20b, jdbc:mariadb://db/shop,hdfs://main")
	for _, place := range [][3]string{
		{"s3", "lake", "/raw data"}, {"S3A", "lake", "/raw data/x/y"}, {"https", "files.example:443", "/a b/c.csv"},
		{"jdbc:mysql", "db:3306", "/shop"}, {"hdfs", "main", "/"}, {"hdfs", "main", "/any"},
	} {
		assert.NoError(t, allowed.Check(place[0], place[1], place[2]), place)
	}
	for _, place := range [][3]string{
		{"s3", "lake", "/raw"}, {"s3", "lake", "/raw data2"}, {"s3", "lake", "/raw data/../x"}, {"s3", "lake", "/"},
		{"s3", "lake2", "/raw data"}, {"s3", "lake", "/raw%20data"}, {"http", "files.example", "/a b"},
		{"https", "files.example:444", "/a b"}, {"https", "files.example.org", "/a b"}, {"hdfs", "main2", "/"},
		{"jdbc:mysql", "db", "/shop2"}, {"jdbc:mysql", "db", "/"}, {"jdbc:postgresql", "db:3306", "/shop"},
	} {
		assert.ErrorIs(t, allowed.Check(place[0], place[1], place[2]), fs.ErrPermission, place)
		assert.NoError(t, storage.AllowedBy(conf.Settings{}).Check(place[0], place[1], place[2]), place)
	}
	for source, want := range map[string]bool{"s3": true, "s3a": true, "jdbc": true, "https": true, "http": false, "hbase": false} {
		assert.Equal(t, want, allowed.CheckSource(source) == nil, source)
	}
}

func TestAPrefixIsAPlainURL(t *testing.T) {
	for _, text := range []string{"lake/raw", "s3://", "s3://lake/*", "https://me@h/", "https://h/a?b=1", "https://h/%zz"} {
		_, err := conf.Settings{}.With(conf.AllowedURLs.Name, text)
		assert.ErrorContains(t, err, "it takes URLs", text)
	}
}

func TestASchemeNamesItsConnector(t *testing.T) {
	for location, connector := range map[string]string{"s3a://b/k": "s3", "hdfs:///a": "hdfs", "HTTPS://h/a.csv": "web"} {
		_, err := storage.Resolve(location, conf.Settings{})
		assert.ErrorContains(t, err, `import _ "github.com/gosql-engine/gosql/connectors/`+connector+`"`)
	}
}
