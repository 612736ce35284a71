package s3_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	_ "github.com/gosql-engine/gosql/connectors/s3"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage"
)

// The users and buckets are those of testdata/users.json, with which .ci/s3 starts the server.
const (
	ownerKey, ownerSecret   = "OWNERKEYID", "owner/secret+key"
	readerKey, readerSecret = "READERKEYID", "reader/secret+key"
	testBucket, openBucket  = "gosql-test", "gosql-public"

	s3a = "spark.hadoop.fs.s3a."
	// deadEndpoint is on loopback, where no server can have the port 0.
	deadEndpoint = "http://127.0.0.1:0"
)

// TestMain keeps the machine's own AWS configuration out, so that no default can lead to another address.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": deadEndpoint, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// place is a new folder on the real server.
type place struct {
	*testing.T
	server   *url.URL
	url      string
	prefix   string // of its keys
	settings map[string]string
	api      *sdk.Client // asks the server directly, as another program would
}

var makeBuckets sync.Once

func newPlace(t *testing.T) *place {
	endpoint := os.Getenv("GOSQL_TEST_S3")
	if endpoint == "" {
		t.Skip("GOSQL_TEST_S3 is not set; .ci/s3 starts a server")
	}
	server, err := url.Parse(endpoint)
	require.NoError(t, err)
	name := rand.Text()
	p := &place{T: t, server: server, url: "s3://" + testBucket + "/" + name, prefix: name + "/"}
	p.settings = map[string]string{s3a + "endpoint": endpoint, s3a + "access.key": ownerKey, s3a + "secret.key": ownerSecret}
	p.api = sdk.New(sdk.Options{
		BaseEndpoint: &endpoint, Region: "us-east-1", RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		Credentials: credentials.NewStaticCredentialsProvider(ownerKey, ownerSecret, ""),
	})
	makeBuckets.Do(func() {
		for _, bucket := range []string{testBucket, openBucket} {
			if _, err := p.api.HeadBucket(t.Context(), &sdk.HeadBucketInput{Bucket: &bucket}); err != nil {
				require.NoError(t, second(p.api.CreateBucket(t.Context(), &sdk.CreateBucketInput{Bucket: &bucket})))
			}
		}
	})
	return p
}

// with returns the place with more s3a settings, as name=value. An empty value takes one away.
func (p *place) with(pairs ...string) *place {
	other := *p
	other.settings = maps.Clone(p.settings)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if other.settings[s3a+name] = value; value == "" {
			delete(other.settings, s3a+name)
		}
	}
	return &other
}

// intercept decides on a request, which pass sends on to the real server.
type intercept func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// proxy returns a server that has not been started.
func (p *place) proxy(decide intercept) *httptest.Server {
	quiet := log.New(io.Discard, "", 0)
	transport := &http.Transport{DisableCompression: true}
	pass := &httputil.ReverseProxy{Transport: transport, ErrorLog: quiet, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = p.server.Scheme, p.server.Host // The header Host is signed, and stays.
	}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { decide(w, r, pass) }))
	server.Config.ErrorLog = quiet
	p.Cleanup(server.Close)
	p.Cleanup(transport.CloseIdleConnections)
	return server
}

// through returns the place as it is seen through a proxy. Its client is new, and has learned nothing.
func (p *place) through(decide intercept) *place {
	server := p.proxy(decide)
	server.Start()
	return p.with("endpoint=" + server.URL)
}

func passAll(w http.ResponseWriter, r *http.Request, pass http.Handler) { pass.ServeHTTP(w, r) }

// record returns the real server's answer, which the client has not seen.
func record(r *http.Request, pass http.Handler) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	pass.ServeHTTP(answer, r)
	return answer
}

func replay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

// resign signs a request that a proxy has changed, as the owner.
func resign(r *http.Request) {
	r.Header.Del("Authorization")
	keys := aws.Credentials{AccessKeyID: ownerKey, SecretAccessKey: ownerSecret}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	_ = signer.SignHTTP(r.Context(), keys, r, r.Header.Get("X-Amz-Content-Sha256"), "s3", "us-east-1", time.Now())
}

// hangUp closes the connection with no more of an answer.
func hangUp() { panic(http.ErrAbortHandler) }

func refuse(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

func (p *place) pairs(more ...string) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(p.settings)) {
		pairs = append(pairs, key+"="+p.settings[key])
	}
	return append(pairs, more...)
}

func (p *place) session(more ...string) *enginetest.Session {
	return enginetest.Start(p.T, p.pairs(more...)...)
}

// sql puts the folder's URL for each $.
func (p *place) sql(text string) string { return strings.ReplaceAll(text, "$", p.url) }

func resolve(t *testing.T, location string, pairs ...string) (storage.Path, error) {
	var settings conf.Settings
	var err error
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		settings, err = settings.With(key, value)
		require.NoError(t, err)
	}
	return storage.Resolve(location, settings)
}

func (p *place) resolve(location string) storage.Path {
	path, err := resolve(p.T, location, p.pairs()...)
	require.NoError(p, err)
	return path
}

func (p *place) path(name string) storage.Path { return p.resolve(p.url).Join(name) }

// put stores an object as another program would, under a key that need not be clean.
func (p *place) put(name, content string) {
	input := sdk.PutObjectInput{Bucket: new(testBucket), Key: new(p.prefix + name), Body: strings.NewReader(content)}
	require.NoError(p, second(p.api.PutObject(p.Context(), &input)))
}

// get reads an object as another program would.
func (p *place) get(name string) []byte {
	answer, err := p.api.GetObject(p.Context(), &sdk.GetObjectInput{Bucket: new(testBucket), Key: new(p.prefix + name)})
	require.NoError(p, err)
	var content bytes.Buffer
	require.NoError(p, second(content.ReadFrom(answer.Body)))
	require.NoError(p, answer.Body.Close())
	return content.Bytes()
}

// keys returns all that the server has in the folder, with "upload of" before what is held back.
func (p *place) keys() (names []string) {
	pages := sdk.NewListObjectsV2Paginator(p.api, &sdk.ListObjectsV2Input{Bucket: new(testBucket), Prefix: &p.prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(p.Context())
		require.NoError(p, err)
		for _, object := range page.Contents {
			names = append(names, strings.TrimPrefix(*object.Key, p.prefix))
		}
	}
	held, err := p.api.ListMultipartUploads(p.Context(), &sdk.ListMultipartUploadsInput{Bucket: new(testBucket), Prefix: &p.prefix})
	require.NoError(p, err)
	for _, upload := range held.Uploads {
		names = append(names, "upload of "+strings.TrimPrefix(*upload.Key, p.prefix))
	}
	return names
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func second[T any](_ T, err error) error { return err }
