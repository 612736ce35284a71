package s3_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

func TestLocationsAreLiteralText(t *testing.T) {
	for location, want := range map[string]string{
		"s3://bucket":              "s3://bucket/",
		"S3A://bucket/a//b/../c/":  "s3a://bucket/a/c",
		"s3://bucket/../a":         "s3://bucket/a",
		"s3://my.bucket/a%20b+?#@": "s3://my.bucket/a%20b+?#@",
	} {
		path, err := resolve(t, location)
		require.NoError(t, err)
		assert.Equal(t, want, path.String())
	}
	for _, location := range []string{"s3:/bucket/a", "s3:///a", "s3://host:9000/bucket", "s3://b*/a", "s3://../a"} {
		assert.ErrorContains(t, second(resolve(t, location)), "an S3 path is s3://bucket/key", location)
	}
}

func TestBothSchemesNameOnePlace(t *testing.T) {
	folder, err := resolve(t, "s3://bucket/a")
	require.NoError(t, err)
	file, err := resolve(t, "s3a://bucket/a/b")
	require.NoError(t, err)
	assert.True(t, folder.Contains(file))
}

func TestALoginInAPathIsRefusedAndNotShown(t *testing.T) {
	s := enginetest.Start(t)
	for _, login := range []string{"KEYID:hunter2", "KEYID:hunter2/hunter2+x", "KEYID:/hunter2"} {
		for _, statement := range []string{
			"SELECT * FROM '$/a.csv'", "SELECT * FROM parquet.`$/a`", "CREATE TABLE t (n INT) USING delta LOCATION '$/t'",
		} {
			message := s.Refuse(strings.ReplaceAll(statement, "$", "s3a://"+login+"@bucket"), "cannot hold a login")
			assert.NotContains(t, message, "hunter2")
		}
	}
}

func TestSettingsThatCannotBeHonouredAreRefused(t *testing.T) {
	for _, setting := range []string{
		s3a + "assumed.role.arn=hunter2",
		s3a + "bucket.ours.assumed.role.arn=hunter2",
		s3a + "aws.credentials.provider=com.example.hunter2",
		s3a + "aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
		s3a + "encryption.algorithm=SSE-C",
		s3a + "server-side-encryption-algorithm=CSE-KMS",
		s3a + "encryption.key=hunter2",
		s3a + "proxy.host=hunter2",
		s3a + "access.key=hunter2",
		s3a + "path.style.access=yes",
		s3a + "endpoint=ftp://127.0.0.1",
		s3a + "endpoint=http://user:hunter2@127.0.0.1",
		"fs.s3a.requester.pays.enabled=true",
		"spark.hadoop.fs.s3.awsSecretAccessKey=hunter2",
	} {
		name, _, _ := strings.Cut(setting, "=")
		_, err := resolve(t, "s3://ours/a", setting)
		require.ErrorContains(t, err, name)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	assert.NoError(t, second(resolve(t, "s3://ours/a", s3a+"bucket.other.assumed.role.arn=x", s3a+"connection.maximum=200",
		s3a+"impl=org.apache.hadoop.fs.s3a.S3AFileSystem", s3a+"requester.pays.enabled=false")))
}

func TestConfinedSQLCannotChooseTheServer(t *testing.T) {
	s := enginetest.Start(t, "gosql.files.root="+t.TempDir(), "gosql.files.allowedUrls=s3://ours/a")
	s.Refuse("SET fs.s3a.bucket.ours.endpoint = "+deadEndpoint, "CANNOT_MODIFY_CONFIG")
}

func TestWaysToNameTheServerAndTheKeys(t *testing.T) {
	p := newPlace(t)
	p.put("a", "x")
	endpoint, own := p.server.String(), "bucket."+testBucket+"."
	bare := p.with("endpoint=", "access.key=", "secret.key=")
	reads := func(t *testing.T, p *place) {
		t.Helper()
		assert.NoError(t, second(p.path("a").ReadAll(t.Context())))
	}
	t.Run("settings", func(t *testing.T) {
		t.Setenv("AWS_ACCESS_KEY_ID", "WRONG")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
		reads(t, p.with("endpoint="+p.server.Host, "connection.ssl.enabled=false"))
		reads(t, p.with("endpoint=http://localhost:"+p.server.Port()))
		reads(t, p.with("endpoint="+deadEndpoint, own+"endpoint="+endpoint, "secret.key=wrong", own+"secret.key="+ownerSecret))
		s := p.with("secret.key=wrong").session()
		s.Do("SET fs.s3a.secret.key = " + ownerSecret)
		s.Want(p.sql("SELECT * FROM text.`$/a`"), "x")
	})
	t.Run("variables", func(t *testing.T) {
		t.Setenv("AWS_ENDPOINT_URL_S3", endpoint)
		t.Setenv("AWS_ACCESS_KEY_ID", ownerKey)
		t.Setenv("AWS_SECRET_ACCESS_KEY", ownerSecret)
		reads(t, bare)
		reads(t, bare.with("aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,"+
			"com.amazonaws.auth.EnvironmentVariableCredentialsProvider"))
	})
	t.Run("profile", func(t *testing.T) {
		profile := "[profile work]\naws_access_key_id = " + ownerKey + "\naws_secret_access_key = "
		file := writeFile(t, profile+"outdated")
		t.Setenv("AWS_CONFIG_FILE", file)
		t.Setenv("AWS_ENDPOINT_URL", endpoint)
		t.Setenv("AWS_PROFILE", "missing")
		failsClearly(t, bare.path("a"), "cannot read the AWS configuration")
		t.Setenv("AWS_PROFILE", "work")
		failsClearly(t, bare.path("a"), "the secret key does not belong")
		require.NoError(t, os.WriteFile(file, []byte(profile+ownerSecret), 0o600))
		reads(t, bare)
	})
}
