package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/types"
)

var rangedServers = map[string]habits{
	"a tag":                   {noTime: true},
	"a time":                  {noTag: true},
	"a weak tag and a time":   {weakTag: true},
	"a tag and no condition":  {noTime: true, noConditions: true},
	"a time and no condition": {noTag: true, noConditions: true},
}

var copiedServers = map[string]habits{
	"no ranges":       {noRanges: true},
	"no length":       {noLength: true},
	"no version":      {noTag: true, noTime: true},
	"only a weak tag": {weakTag: true, noTime: true},
	"nothing":         {noTag: true, noTime: true, noLength: true},
}

func read(t *testing.T, object storage.Object, offset int64, length int) (string, error) {
	p := make([]byte, length)
	n, err := object.ReadAt(t.Context(), p, offset)
	return string(p[:n]), err
}

func open(t *testing.T, path storage.Path) storage.Object {
	object, err := path.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, object.Close()) })
	return object
}

func TestRangesAreReadOfOneVersion(t *testing.T) {
	for name, h := range rangedServers {
		t.Run(name, func(t *testing.T) {
			content := numbers(50000)
			f := fileOf(content)
			s := serve(t, f.handler(h))
			object := open(t, pathAt(t, s.URL+"/n.csv"))
			require.EqualValues(t, len(content), object.Info().Size)

			got, err := read(t, object, 100000, 20)
			require.NoError(t, err)
			assert.Equal(t, content[100000:100020], got)
			got, err = read(t, object, int64(len(content)-6), 20)
			assert.Equal(t, io.EOF, err)
			assert.Equal(t, "50000\n", got)
			_, sent := s.take()
			assert.Equal(t, sniffed+20+6, sent)

			f.set(strings.ReplaceAll(content, "1", "2"))
			_, err = read(t, object, 0, 20)
			require.ErrorIs(t, err, storage.ErrChanged)
			f.set("")
			_, err = read(t, object, 1000, 20)
			require.ErrorIs(t, err, storage.ErrChanged)
		})
	}
}

func TestAFileThatOnlyChangesItsSizeHasChanged(t *testing.T) {
	f := fileOf(numbers(1000))
	s := serve(t, f.handler(habits{noTag: true}))
	object := open(t, pathAt(t, s.URL+"/n.csv"))
	f.mu.Lock()
	f.content = []byte(numbers(1001))
	f.mu.Unlock()
	_, err := read(t, object, 0, 20)
	require.ErrorIs(t, err, storage.ErrChanged)
}

func TestAFileWithoutSafeRangesIsFetchedOnce(t *testing.T) {
	for name, h := range copiedServers {
		t.Run(name, func(t *testing.T) {
			content := numbers(50000)
			f := fileOf(content)
			s := serve(t, f.handler(h))
			path := pathAt(t, s.URL+"/n.csv")
			info, err := path.Stat(t.Context())
			require.NoError(t, err)
			readAtOnce := func() error {
				return parallel.Overlap(t.Context(), 20, func(ctx context.Context, i int) error {
					object, err := path.Storage.(storage.Remote).OpenKnown(ctx, path.Name, info)
					if err != nil {
						return err
					}
					defer object.Close() //nolint:errcheck // It cannot fail.
					got, err := read(t, object, int64(i*1000), 10)
					if err == nil {
						assert.Equal(t, content[i*1000:][:10], got)
					}
					return err
				})
			}
			require.NoError(t, readAtOnce())
			_, sent := s.take()
			assert.LessOrEqual(t, sent, sniffed+len(content))

			copies.dropIdle(0)
			require.NoError(t, readAtOnce(), "a copy that has expired is fetched again")
			requests, _ := s.take()
			assert.Len(t, slices.DeleteFunc(requests, func(r *http.Request) bool { return r.Header.Get("Range") != "" }), 1)

			f.set(strings.ReplaceAll(content, "1", "2"))
			require.NoError(t, readAtOnce(), "the copy is of one version")
			now, err := path.Stat(t.Context())
			require.NoError(t, err)
			assert.NotEqual(t, info.Identity, now.Identity)
			copies.dropIdle(0)
			require.ErrorIs(t, readAtOnce(), storage.ErrChanged)
			assert.Empty(t, copies.byKey)
		})
	}
}

func TestAServerThatStopsSendingRangesIsCopied(t *testing.T) {
	f := fileOf(numbers(5000))
	var stopped atomic.Bool
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { f.handler(habits{noRanges: stopped.Load()})(w, r) })
	object := open(t, pathAt(t, s.URL+"/n.csv"))
	stopped.Store(true)
	for range 5 {
		got, err := read(t, object, 4, 4)
		require.NoError(t, err)
		assert.Equal(t, "2\n3\n", got)
	}
	requests, _ := s.take()
	assert.Len(t, requests, 3)
}

// Within the second of its last change, a file can change again and keep its time.
func TestATimeInThisSecondTellsNoVersion(t *testing.T) {
	f := fileOf("n\n1\n")
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		content, _, _ := f.get()
		w.Header().Set("Date", longAgo.Format(http.TimeFormat))
		http.ServeContent(w, r, "n.csv", longAgo, bytes.NewReader(content))
	})
	path := pathAt(t, s.URL+"/n.csv")
	before := open(t, path)
	f.set("n\n2\n")
	assert.NotEqual(t, before.Info().Identity, open(t, path).Info().Identity)
	got, err := read(t, before, 0, 4)
	require.NoError(t, err)
	assert.Equal(t, "n\n1\n", got)
}

func TestATagThatIsMadeOfATimeInThisSecondTellsNoVersion(t *testing.T) {
	f, session := fileOf("n\n1\n"), enginetest.Start(t)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		content, _, _ := f.get()
		w.Header().Set("Date", longAgo.Format(http.TimeFormat))
		w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, longAgo.Unix(), len(content))) // as nginx makes it
		http.ServeContent(w, r, "n.csv", longAgo, bytes.NewReader(content))
	})
	session.Do("CREATE TEMP VIEW v USING csv OPTIONS (header true, path '" + s.URL + "/n.csv')")
	session.Want("SELECT n FROM v", "1")
	f.set("n\n2\n")
	session.Want("SELECT n FROM v", "2")
}

func TestALargeFileThatHasJustBeenWrittenIsStillReadByRanges(t *testing.T) {
	t.Parallel()
	content, written := numbers(50000), time.Now()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "n.csv", written, strings.NewReader(content))
	})
	_, err := read(t, open(t, pathAt(t, s.URL+"/n.csv")), 100, 10)
	require.NoError(t, err)
	_, sent := s.take()
	assert.LessOrEqual(t, sent, 2*sniffed+10)
}

func TestAnEmptyFile(t *testing.T) {
	for _, handle := range []http.HandlerFunc{
		fileOf("").handler(habits{}),
		func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Range") != "" {
				w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
			}
		},
	} {
		got, err := contentAt(t, serve(t, handle).URL+"/empty.csv")
		require.NoError(t, err)
		assert.Empty(t, got)
	}
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestCompressionForTheWayIsUndone(t *testing.T) {
	plain := numbers(5000)
	for _, test := range []struct{ name, sent, want string }{
		{"n.csv", packed(plain), plain},
		{"n.csv.gz", packed(plain), packed(plain)},
		{"n.csv.gz", packed(packed(plain)), packed(plain)},
	} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			fileOf(test.sent).handler(habits{})(w, r)
		})
		got, err := contentAt(t, s.URL+"/"+test.name)
		require.NoError(t, err)
		assert.True(t, got == test.want, test.name)
	}
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Encoding", "br") })
	_, err := contentAt(t, s.URL+"/n.csv")
	require.ErrorContains(t, err, `Content-Encoding "br", which is not supported`)
}

func TestCopiesKeepToTheSpillLimit(t *testing.T) {
	s := serve(t, fileOf(numbers(120000)).handler(habits{noRanges: true})) // 729 kB
	limit := []string{"spark.local.dir=" + t.TempDir(), "gosql.spill.limit=1m"}
	for i := range 3 {
		_, err := contentAt(t, fmt.Sprint(s.URL, "/", i), limit...)
		require.NoError(t, err, "copies that nobody reads make room")
	}
	open(t, pathAt(t, s.URL+"/held", limit...))
	_, err := contentAt(t, s.URL+"/more", limit...)
	assert.True(t, types.HasClass(err, "SPILL_FAILED"), "%v", err)
}

func TestACutTransferGoesOnWhereItWas(t *testing.T) {
	content := numbers(500000)
	s, proxy := serve(t, fileOf(content).handler(habits{})), networktest.New(t)
	proxy.SetRule(networktest.Every(200<<10, networktest.Cut))
	got, err := contentAt(t, "http://"+proxy.Forward(t, s.host())+"/n.csv")
	require.NoError(t, err)
	assert.True(t, got == content)
	requests, _ := s.take()
	assert.Greater(t, len(requests), 15, "more cuts than one retry allows")
}

func TestACutCopyIsFetchedAgain(t *testing.T) {
	content := numbers(50000)
	for name, h := range copiedServers {
		s, proxy := serve(t, fileOf(content).handler(h)), networktest.New(t)
		var isCut atomic.Bool
		proxy.SetRule(func(c networktest.Chunk) networktest.Action {
			if c.Offset > 100000 && !isCut.Swap(true) {
				return networktest.Cut
			}
			return networktest.Pass
		})
		got, err := contentAt(t, "http://"+proxy.Forward(t, s.host())+"/n.csv")
		require.NoError(t, err, name)
		assert.True(t, got == content && isCut.Load(), name)
	}
}

func TestStalls(t *testing.T) {
	content := numbers(100000)
	s, proxy := serve(t, fileOf(content).handler(habits{})), networktest.New(t)
	location := "http://" + proxy.Forward(t, s.host()) + "/n.csv"
	proxy.SetRule(networktest.Every(400<<10, networktest.Stall))
	got, err := contentAt(t, location, "gosql.network.timeout=500ms")
	require.NoError(t, err)
	assert.True(t, got == content)

	proxy.SetRule(networktest.Always(networktest.Stall))
	_, err = contentAt(t, location, "gosql.network.timeout=100ms")
	require.ErrorIs(t, err, network.ErrGaveUp)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = pathAt(t, location, "gosql.network.timeout=1h").Stat(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestARedirectToAnotherFileIsAnotherVersion(t *testing.T) {
	var latest, visits atomic.Int64
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]; name {
		case "latest.csv":
			http.Redirect(w, r, fmt.Sprintf("/%d", latest.Load()), http.StatusFound)
		case "ticket.csv": // Some hosts give each request a path of its own.
			http.Redirect(w, r, fmt.Sprintf("/%d/7", visits.Add(1)), http.StatusFound)
		default: // All files have one time and one size.
			http.ServeContent(w, r, "n.csv", longAgo, strings.NewReader("n\n"+name+"\n"))
		}
	})
	session := enginetest.Start(t)
	session.Do("CREATE TEMP VIEW v USING csv OPTIONS (header true, path '" + s.URL + "/latest.csv')")
	session.Want("SELECT n FROM v", "0")
	latest.Store(1)
	session.Want("SELECT n FROM v", "1")
	session.Want("SELECT n FROM '"+s.URL+"/ticket.csv'", "7")
}
