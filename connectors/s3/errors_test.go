package s3_test

import (
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

// failsClearly checks that each way to read a path fails with the place and the cause, and with nothing else.
func failsClearly(t *testing.T, path storage.Path, cause string) {
	t.Helper()
	ctx := t.Context()
	for i, err := range []error{second(path.Stat(ctx)), second(path.Open(ctx)), second(path.Entries(ctx)), path.Delete(ctx)} {
		require.ErrorContains(t, err, path.String(), "call %d", i)
		assert.ErrorContains(t, err, cause, "call %d", i)
		assert.NotErrorIs(t, err, fs.ErrNotExist, "call %d", i)
		assert.NotRegexp(t, "operation error|RequestID|KEYID|secret\\+key|\n", err.Error(), "call %d", i)
	}
}

func TestAMissingBucketOrAWrongKey(t *testing.T) {
	p := newPlace(t)
	p.put("a.json", "{}")
	failsClearly(t, p.resolve("s3://gosql-none/a.json"), "the bucket gosql-none does not exist")
	failsClearly(t, p.with("access.key=WRONGKEYID").path("a.json"), "does not know the access key")
	failsClearly(t, p.with("secret.key=wrong/secret+key").path("a.json"), "the secret key does not belong")

	s := p.with("secret.key=wrong/secret+key").session()
	for _, statement := range []string{
		"SELECT * FROM '$/a.json'", "SELECT * FROM json.`$/*.json`", "SELECT * FROM delta.`$`",
		"INSERT OVERWRITE DIRECTORY '$/out' USING json SELECT 1 AS n", "CREATE TABLE t (n INT) USING delta LOCATION '$/t'",
	} {
		assert.Equal(t, 1, strings.Count(s.Refuse(p.sql(statement)), "the secret key does not belong"), statement)
	}
}

func TestNoCredentialsOrNoServer(t *testing.T) {
	path, err := resolve(t, "s3://bucket/a")
	require.NoError(t, err)
	failsClearly(t, path, "found no credentials")

	path, err = resolve(t, "s3://bucket/a", s3a+"access.key="+ownerKey, s3a+"secret.key="+ownerSecret)
	require.NoError(t, err)
	assert.ErrorContains(t, second(path.Stat(t.Context())), "cannot reach the server: dial tcp 127.0.0.1:0")
}

func TestAServerThatIsNotS3(t *testing.T) {
	for cause, decide := range map[string]intercept{
		"not that of an S3 server": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = fmt.Fprint(w, "<html><body>Welcome</body></html>")
		},
		"check the endpoint": func(w http.ResponseWriter, r *http.Request, _ http.Handler) { http.NotFound(w, r) },
		"redirects (307)": func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, deadEndpoint, http.StatusTemporaryRedirect)
		},
	} {
		failsClearly(t, newPlace(t).through(decide).path("a"), cause)
	}
}

func TestKeysThatAServerEchoesAreHidden(t *testing.T) {
	p := newPlace(t).with("session.token=OURTOKEN").through(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		refuse(w, r, http.StatusBadRequest, "InvalidArgument", r.Header.Get("X-Amz-Security-Token")+"\n"+ownerKey)
	})
	failsClearly(t, p.path("a"), "InvalidArgument: *********(redacted)")
}

func TestSecretsShowInNoResult(t *testing.T) {
	p := newPlace(t).with("bucket.other.secret.key=other/secret+key", "bucket.other.session.token=other/secret+key")
	p.put("t/a.json", `{"n": 1}`)
	s := p.session()
	s.Do(p.sql("CREATE TABLE t USING json LOCATION '$/t'"))
	for _, statement := range []string{
		"SET", "SET -v", "SET " + s3a + "secret.key", "SET " + s3a + "access.key", "EXPLAIN EXTENDED SELECT * FROM t",
		"DESCRIBE EXTENDED t", "SHOW CREATE TABLE t",
	} {
		assert.NotRegexp(t, `KEYID|secret\+key`, fmt.Sprint(s.Do(statement), s.Log.String()), statement)
	}
	assert.NotRegexp(t, `KEYID|secret\+key`, fmt.Sprintf("%+v %#v", p.path("t").Storage, p.path("t")))
}

func TestThrottlingIsWaitedOut(t *testing.T) {
	var requests atomic.Int64
	p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		switch requests.Add(1) % 8 {
		case 1:
			refuse(w, r, http.StatusServiceUnavailable, "SlowDown", "Please reduce your request rate.")
		case 3:
			w.WriteHeader(http.StatusTooManyRequests)
		case 5:
			refuse(w, r, http.StatusInternalServerError, "InternalError", "")
		default:
			pass.ServeHTTP(w, r)
		}
	})
	s := p.session()
	s.Do(p.sql("CREATE TABLE t USING delta LOCATION '$/t' AS SELECT id FROM range(100)"))
	s.Want(p.sql("SELECT sum(id) FROM '$/t'"), "4950")
}

func TestEndlessThrottlingIsGivenUp(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		requests.Add(1)
		refuse(w, r, http.StatusServiceUnavailable, "SlowDown", "Please reduce your request rate.")
	})
	_, err := p.path("").Entries(t.Context())
	assert.ErrorIs(t, err, network.ErrGaveUp)
	assert.ErrorContains(t, err, fmt.Sprintf("after %d tries", requests.Load()), "the SDK adds none of its own")
	assert.ErrorContains(t, err, "SlowDown")
}

func TestAnArchivedObject(t *testing.T) {
	p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Header.Get("Range") != "" {
			refuse(w, r, http.StatusForbidden, "InvalidObjectState", "The operation is not valid for the storage class")
			return
		}
		pass.ServeHTTP(w, r)
	})
	p.put("t/a.json", `{"n": 1}`)
	p.session().Refuse(p.sql("SELECT * FROM json.`$/t`"), "t/a.json", "must be restored")
}

func TestABucketInAnotherRegionIsFound(t *testing.T) {
	for status, code := range map[int]string{301: "PermanentRedirect", 400: "AuthorizationHeaderMalformed"} {
		var serves atomic.Bool
		p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if serves.Load() && strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/") {
				pass.ServeHTTP(w, r)
				return
			}
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			refuse(w, r, status, code, "")
		})
		p.put("a", "x")
		failsClearly(t, p.with("endpoint.region=us-west-2").path("a"), `is in the region "eu-west-1"`)
		serves.Store(true)
		assert.NoError(t, second(p.path("a").ReadAll(t.Context())))
	}
}

func TestTheRightToGetIsEnoughForAnObject(t *testing.T) {
	owner := newPlace(t)
	owner.put("t/a.json", `{"n": 1}`)
	p := owner.with("access.key="+readerKey, "secret.key="+readerSecret)
	s := p.session()
	s.Want(p.sql("SELECT * FROM '$/t/a.json'"), "1")
	s.Refuse(p.sql("SELECT * FROM json.`$/t`"), "access is denied")
	assert.ErrorIs(t, p.path("b").WriteAll(t.Context(), nil, storage.Usual), fs.ErrPermission)
	assert.False(t, owner.path("").Storage == p.path("").Storage, "caches must keep the two apart")
}

// S3 answers 403 for a missing object to whoever may not list the whole bucket.
func TestMissingObjectsForWhoeverMayListOnePrefix(t *testing.T) {
	p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		answer := record(r, pass)
		if answer.Code == http.StatusNotFound || strings.HasSuffix(r.URL.Path, "/barred") {
			answer.Code = http.StatusForbidden
		}
		replay(w, answer)
	})
	p.put("t/barred", "x")
	assert.NoError(t, second(p.path("t").Stat(t.Context())))
	assert.ErrorIs(t, second(p.path("t/bar").Stat(t.Context())), fs.ErrNotExist)
	assert.ErrorIs(t, second(p.path("t/barred").Stat(t.Context())), fs.ErrPermission)
}

func TestAnonymousAccess(t *testing.T) {
	p := newPlace(t)
	input := sdk.PutObjectInput{Bucket: new(openBucket), Key: new(p.prefix + "a.json"), Body: strings.NewReader(`{"n": 1}`)}
	require.NoError(t, second(p.api.PutObject(t.Context(), &input)))
	s := p.with("aws.credentials.provider=org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider").session()
	s.Want("SELECT * FROM json.`s3a://"+openBucket+"/"+p.prefix+"`", "1")
	s.Refuse(p.sql("SELECT * FROM json.`$`"), "access is denied")
}

func writeFile(t *testing.T, content string) string {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func TestCertificatesAreVerified(t *testing.T) {
	p := newPlace(t)
	server := p.proxy(passAll)
	server.StartTLS()
	failsClearly(t, p.with("endpoint="+p.server.Host).path("a"), "does not speak TLS")
	secure := p.with("endpoint=" + server.Listener.Addr().String())
	failsClearly(t, secure.path("a"), "the server is not trusted")

	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	t.Setenv("AWS_CA_BUNDLE", writeFile(t, string(bundle)))
	require.NoError(t, secure.path("a").WriteAll(t.Context(), []byte("x"), storage.Usual))
	assert.Equal(t, "x", string(p.get("a")))
	failsClearly(t, p.with("endpoint="+strings.Replace(server.URL, "127.0.0.1", "localhost", 1)).path("a"), "not trusted")
}

func TestAnErrorNamesItsPlaceOnce(t *testing.T) {
	s := newPlace(t).session()
	s.Refuse("SELECT * FROM 's3://missing/a.csv'", "cannot read s3://missing/a.csv: the bucket missing does not exist")
	s.Refuse("INSERT OVERWRITE DIRECTORY 's3://missing/t' USING csv SELECT 1", "cannot write s3://missing/t: the bucket")
}
