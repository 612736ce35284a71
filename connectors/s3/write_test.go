package s3_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
)

const partSize = 5 << 20

func isPart(r *http.Request) bool { return r.URL.Query().Has("partNumber") }

// makesObject reports whether a request is the put or the completion of an object with a name.
func makesObject(r *http.Request, name string) bool {
	isCompletion := r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
	return strings.HasSuffix(r.URL.Path, "/"+name) && (isCompletion || r.Method == http.MethodPut && !isPart(r))
}

// once acts on the first request that makes an object with a name.
func once(t *testing.T, name string, act intercept) intercept {
	var done atomic.Bool
	t.Cleanup(func() { assert.True(t, done.Load(), "nothing made %s", name) })
	return func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if makesObject(r, name) && !done.Swap(true) {
			act(w, r, pass)
			return
		}
		pass.ServeHTTP(w, r)
	}
}

func loseAnswer(_ http.ResponseWriter, r *http.Request, pass http.Handler) {
	record(r, pass)
	hangUp()
}

func (p *place) upload(name string, content []byte) storage.Upload {
	path := p.path(name)
	upload, err := path.Storage.(storage.Uploader).Upload(p.Context(), path.Name)
	require.NoError(p, err)
	require.NoError(p, second(upload.Write(content)))
	require.NoError(p, upload.Finish(p.Context()))
	return upload
}

func TestRequestsOfAWrite(t *testing.T) {
	for size, want := range map[int]int64{0: 1, partSize: 1, partSize + 1: 4, 2 * partSize: 4} {
		var requests atomic.Int64
		p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			requests.Add(1)
			pass.ServeHTTP(w, r)
		})
		content := noise(size)
		require.NoError(t, p.path("a").WriteAll(t.Context(), content, storage.Usual))
		assert.Equal(t, want, requests.Load(), size)
		assert.True(t, bytes.Equal(content, p.get("a")), size)
	}
}

func TestBytesHurtOnTheWayAreSentAgain(t *testing.T) {
	for _, size := range []int{100, partSize + 100} {
		var hurt atomic.Bool
		p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if r.Method == http.MethodPut && !hurt.Swap(true) {
				body, _ := io.ReadAll(r.Body)
				body[50]++
				r.Body = io.NopCloser(bytes.NewReader(body))
			}
			pass.ServeHTTP(w, r)
		})
		content := noise(size)
		require.NoError(t, p.path("a").WriteAll(t.Context(), content, storage.Usual))
		assert.True(t, bytes.Equal(content, p.get("a")), size)
	}
}

func TestALostAnswerIsSettled(t *testing.T) {
	for name, write := range map[string]func(*place, []byte) error{
		"put":   func(p *place, data []byte) error { return p.path("a").PutIfAbsent(p.Context(), data, storage.Usual) },
		"write": func(p *place, data []byte) error { return p.path("a").WriteAll(p.Context(), data, storage.Usual) },
		"held":  func(p *place, data []byte) error { return p.upload("a", data).Publish(p.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{10, partSize + 1} {
				p, content := newPlace(t).through(once(t, "a", loseAnswer)), noise(size)
				require.NoError(t, write(p, content))
				assert.True(t, bytes.Equal(content, p.get("a")))
				assert.Equal(t, []string{"a"}, p.keys())
			}
		})
	}
}

func TestAnothersEqualBytesAreNotTakenForOurs(t *testing.T) {
	direct := newPlace(t)
	p := direct.through(once(t, "a", func(http.ResponseWriter, *http.Request, http.Handler) {
		assert.NoError(t, direct.path("a").PutIfAbsent(t.Context(), []byte("same"), storage.Usual))
		hangUp()
	}))
	assert.ErrorIs(t, p.path("a").PutIfAbsent(t.Context(), []byte("same"), storage.Usual), fs.ErrExist)
}

func TestAConflictIsTriedAgain(t *testing.T) {
	p := newPlace(t).through(once(t, "a", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		refuse(w, r, http.StatusConflict, "ConditionalRequestConflict", "")
	}))
	require.NoError(t, p.path("a").PutIfAbsent(t.Context(), []byte("x"), storage.Usual))
	assert.Equal(t, "x", string(p.get("a")))
}

// S3 starts its answer to a completion before it knows the outcome.
func TestAFailureInsideAGoodAnswerIsNoSuccess(t *testing.T) {
	p := newPlace(t).through(once(t, "a", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		refuse(w, r, http.StatusOK, "InternalError", "")
	}))
	require.NoError(t, p.upload("a", []byte("x")).Publish(t.Context()))
	assert.Equal(t, []string{"a"}, p.keys())
}

func TestAWriteSparesAnObjectThatHasTheName(t *testing.T) {
	p := newPlace(t)
	p.put("a", "first")
	for _, size := range []int{10, partSize + 1} {
		assert.ErrorIs(t, p.path("a").WriteAll(t.Context(), noise(size), storage.Usual), fs.ErrExist)
		assert.Equal(t, "first", string(p.get("a")))
		assert.Equal(t, []string{"a"}, p.keys())
	}
}

func TestTheProbeIsMadeOnceInTheFolderAndLeavesNothing(t *testing.T) {
	var puts atomic.Int64
	direct := newPlace(t)
	p := direct.through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		assert.Contains(t, r.URL.Path, direct.prefix+"log/")
		if r.Method == http.MethodPut {
			puts.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	var writers sync.WaitGroup
	want := []string{"log/0", "log/1", "log/2"}
	for _, name := range want {
		path := p.path(name)
		writers.Go(func() { assert.NoError(t, path.PutIfAbsent(t.Context(), nil, storage.Usual)) })
	}
	writers.Wait()
	assert.EqualValues(t, 2+3, puts.Load())
	assert.Equal(t, want, p.keys())
}

func rejectConditions(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	if r.Header.Get("If-None-Match") != "" {
		refuse(w, r, http.StatusNotImplemented, "NotImplemented", "A header is not implemented")
		return
	}
	pass.ServeHTTP(w, r)
}

func TestAStoreWithoutConditionalPutsIsRefusedForWhatNeedsThem(t *testing.T) {
	for name, decide := range map[string]intercept{"ignored": without("If-None-Match"), "rejected": rejectConditions} {
		t.Run(name, func(t *testing.T) {
			p := newPlace(t).through(decide)
			p.put("a", "first")
			assert.ErrorIs(t, p.path("a").PutIfAbsent(t.Context(), []byte("second"), storage.Usual), errors.ErrUnsupported)
			assert.Equal(t, "first", string(p.get("a")))
			s := p.session()
			s.Refuse(p.sql("CREATE TABLE t USING delta LOCATION '$/t' AS SELECT 1 AS n"), "does not honour conditional puts")
			assert.Equal(t, []string{"a"}, p.keys())

			require.NoError(t, p.path("plain/a.txt").WriteAll(t.Context(), []byte("text"), storage.Usual))
			s.Want(p.sql("SELECT * FROM text.`$/plain`"), "text")
		})
	}
}

func TestAnUploadIsHeldBackUntilItIsPublished(t *testing.T) {
	p, ctx := newPlace(t), t.Context()
	top := p.path("")
	uploader := top.Storage.(storage.Uploader)
	p.put("kept", "old")
	kept, empty, dropped := p.upload("kept", []byte("new")), p.upload("empty", nil), p.upload("a +%/订单", []byte("x"))
	assert.Zero(t, kept.(storage.Buffering).Buffered())
	assert.Equal(t, "old", string(p.get("kept")))
	var pending []storage.Pending
	for upload, err := range uploader.Uploads(ctx, top.Name) {
		require.NoError(t, err)
		pending = append(pending, storage.Pending{Name: upload.Name, ID: upload.ID})
	}
	assert.ElementsMatch(t, []storage.Pending{kept.Pending(), empty.Pending(), dropped.Pending()}, pending)

	require.NoError(t, kept.Publish(ctx))
	require.NoError(t, empty.Publish(ctx))
	for _, upload := range []storage.Upload{kept, dropped, dropped} {
		require.NoError(t, uploader.AbortUpload(ctx, upload.Pending()))
	}
	assert.ErrorIs(t, dropped.Publish(ctx), fs.ErrNotExist)
	assert.Equal(t, []string{"empty", "kept"}, p.keys())
	assert.Equal(t, "new", string(p.get("kept")))
}

func TestAFailedOrCancelledWriteLeavesNoUpload(t *testing.T) {
	for name, want := range map[string]error{"denied": fs.ErrPermission, "cancelled": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				switch {
				case r.URL.Query().Get("partNumber") != "2":
					pass.ServeHTTP(w, r)
				case name == "denied":
					refuse(w, r, http.StatusForbidden, "AccessDenied", "Access Denied")
				default:
					_, _ = io.Copy(io.Discard, r.Body)
					cancel()
					<-r.Context().Done()
				}
			})
			assert.ErrorIs(t, p.path("a").WriteAll(ctx, noise(2*partSize+1), storage.Usual), want)
			assert.Empty(t, p.keys())
		})
	}
}

func TestThreePartsAreUnderWayAtOnce(t *testing.T) {
	var arrived atomic.Int64
	three, release := make(chan struct{}), make(chan struct{})
	p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if isPart(r) {
			if arrived.Add(1) == 3 {
				close(three)
			}
			<-release
		}
		pass.ServeHTTP(w, r)
	})
	w, err := p.path("a").Create(t.Context(), storage.Usual)
	require.NoError(t, err)
	content := noise(7 * partSize)
	require.NoError(t, second(w.Write(content[:4*partSize])))
	<-three
	assert.EqualValues(t, 4*partSize, w.(storage.Buffering).Buffered())
	close(release)
	require.NoError(t, second(w.Write(content[4*partSize:])))
	assert.LessOrEqual(t, w.(storage.Buffering).Buffered(), int64(4*partSize))
	require.NoError(t, w.Finish(t.Context()))
	assert.True(t, bytes.Equal(content, p.get("a")))
}

// The files have more bytes than the limit, and none but the last is as large as a part.
func TestAWriteToManyPartitionsKeepsToASmallLimit(t *testing.T) {
	const rows = "SELECT if(id < 180000, id % 500, 500) AS k, id, lpad(id, 300, 'x') AS s FROM range(0, 200000, 1, 1)"
	p := newPlace(t)
	s := p.session("gosql.memory.limit=48m")
	s.Do(p.sql("CREATE TABLE t USING json PARTITIONED BY (k) LOCATION '$/t' AS ") + rows)
	s.Want("SELECT count(*), sum(id), count(DISTINCT k), count(DISTINCT _metadata.file_path) FROM t "+
		"WHERE s = lpad(id, 300, 'x')", "200000|19999900000|501|501")
}

func TestEncryptionAndGrantsAreAskedFor(t *testing.T) {
	asked := make(chan http.Header, 1)
	p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodHead || r.Method == http.MethodGet {
			pass.ServeHTTP(w, r)
			return
		}
		asked <- r.Header
		refuse(w, r, http.StatusForbidden, "AccessDenied", "") // The server has no key service.
	}).with("encryption.algorithm=SSE-KMS", "server-side-encryption.key=alias/ours", "acl.default=BucketOwnerFullControl")
	for _, size := range []int{1, partSize + 1} {
		require.ErrorIs(t, p.path("a").WriteAll(t.Context(), noise(size), storage.Usual), fs.ErrPermission)
		header := <-asked
		assert.Equal(t, "aws:kms", header.Get("X-Amz-Server-Side-Encryption"))
		assert.Equal(t, "alias/ours", header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"))
		assert.Equal(t, "bucket-owner-full-control", header.Get("X-Amz-Acl"))
	}
}
