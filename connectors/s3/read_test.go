package s3_test

import (
	"bytes"
	"io/fs"
	"iter"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
)

func without(header string) intercept {
	return func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		r.Header.Del(header)
		resign(r)
		pass.ServeHTTP(w, r)
	}
}

// rewriting changes the bodies of answers, by pairs of old and new text. It shows keys that SeaweedFS cannot hold.
func rewriting(pairs ...string) intercept {
	return func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		answer := record(r, pass)
		if r.Method == http.MethodGet {
			answer.Body = bytes.NewBufferString(strings.NewReplacer(pairs...).Replace(answer.Body.String()))
			answer.Header().Del("Content-Length")
		}
		replay(w, answer)
	}
}

// names returns what a listing gives, with a slash after each folder.
func names(t require.TestingT, entries iter.Seq2[storage.Info, error]) (all []string) {
	for entry, err := range entries {
		require.NoError(t, err)
		if entry.Kind == storage.Folder {
			entry.Name += "/"
		}
		all = append(all, entry.Name)
	}
	return all
}

func TestACutReadGoesOnWhereItWas(t *testing.T) {
	const size, piece = 30_000, 1000 // That is more cuts than one request may have tries.
	p, content := newPlace(t), noise(size)
	p.put("a", string(content))
	var gets atomic.Int64
	cutting := p.through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		answer := record(r, pass)
		if r.Method == http.MethodGet {
			gets.Add(1)
			answer.Body.Truncate(piece)
		}
		replay(w, answer)
	})
	got, err := cutting.path("a").ReadAll(t.Context())
	require.NoError(t, err)
	assert.True(t, bytes.Equal(content, got))
	assert.EqualValues(t, size/piece, gets.Load())
}

func TestAReplacedObjectIsNeverMixedIn(t *testing.T) {
	for name, decide := range map[string]intercept{"honoured": passAll, "ignored": without("If-Match")} {
		t.Run(name, func(t *testing.T) {
			p, ctx := newPlace(t).through(decide), t.Context()
			path, got := p.path("a"), make([]byte, 3)
			open := func(version storage.Info) storage.Object {
				object, err := path.Storage.(storage.Remote).OpenKnown(ctx, path.Name, version)
				require.NoError(t, err)
				return object
			}
			p.put("a", "old version")
			version, err := path.Stat(ctx)
			require.NoError(t, err)
			bySizeAlone := open(storage.Info{Size: version.Size})
			require.NoError(t, second(bySizeAlone.ReadAt(ctx, got, 4)))
			assert.Equal(t, "ver", string(got))

			p.put("a", "NEW VERSION")
			assert.ErrorIs(t, second(open(version).ReadAt(ctx, got, 0)), storage.ErrChanged)
			assert.ErrorIs(t, second(bySizeAlone.ReadAt(ctx, got, 0)), storage.ErrChanged)
			assert.ErrorIs(t, second(open(storage.Info{Size: 5}).ReadAt(ctx, got, 0)), storage.ErrChanged)
			assert.ErrorIs(t, second(open(storage.Info{Size: 50}).ReadAt(ctx, got, 40)), storage.ErrChanged)

			require.NoError(t, path.Delete(ctx))
			assert.ErrorIs(t, second(open(version).ReadAt(ctx, got, 0)), storage.ErrChanged)
		})
	}
}

func TestAnIgnoredRangeIsNotTakenForTheRightOne(t *testing.T) {
	p := newPlace(t).through(without("Range"))
	p.put("a", "0123456789")
	object, err := p.path("a").Open(t.Context())
	require.NoError(t, err)
	assert.ErrorContains(t, second(object.ReadAt(t.Context(), make([]byte, 3), 5)), "from byte 0 when asked for byte 5")
}

func TestStatAsksForTheObjectAndTheFolderAtOnce(t *testing.T) {
	for name, kind := range map[string]storage.Kind{"folder": storage.Folder, "folder/a": storage.File} {
		var both sync.WaitGroup
		both.Add(2) // A third request would panic, and one after the other would never be answered.
		p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			both.Done()
			both.Wait()
			pass.ServeHTTP(w, r)
		})
		p.put("folder/a", "x")
		info, err := p.path(name).Stat(t.Context())
		require.NoError(t, err)
		assert.Equal(t, kind, info.Kind)
	}
}

func TestStatAndListAgreeOnAVersion(t *testing.T) {
	p, ctx := newPlace(t).through(rewriting("Z</LastModified>", ".678Z</LastModified>")), t.Context()
	p.put("small", "x")
	require.NoError(t, p.path("parts").WriteAll(ctx, noise(6<<20), storage.Usual))
	entries, err := p.path("").Entries(ctx)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	for _, listed := range entries {
		info, err := p.path(listed.Name).Stat(ctx)
		require.NoError(t, err)
		assert.Equal(t, listed, info)
		assert.NotEmpty(t, info.Identity)
	}
}

func TestListingsDecodeNames(t *testing.T) {
	p := newPlace(t)
	odd := []string{"a b", "a+b", "a%20b", "a%2Bb", "订单", "tab\tbell\a", "<a>&amp;", "a?b#c"}
	var deep []string
	for _, name := range odd {
		p.put(name+"/"+name, name)
		deep = append(deep, name+"/"+name)
		assert.Equal(t, []string{name}, names(t, p.path(name).List(t.Context())))
		content, err := p.path(name).Join(name).ReadAll(t.Context())
		require.NoError(t, err)
		assert.Equal(t, name, string(content))
	}
	top := p.path("")
	flat := top.Storage.(storage.Flat)
	assert.ElementsMatch(t, deep, names(t, flat.ListTree(t.Context(), top.Name, "")))
	assert.ElementsMatch(t, []string{"a%20b/", "a%2Bb/"}, names(t, flat.ListPrefix(t.Context(), top.Name, "a%")))
	assert.Equal(t, []string{"a+b/a+b"}, names(t, flat.ListTree(t.Context(), top.Name, "a+")))
	assert.Empty(t, names(t, flat.ListPrefix(t.Context(), top.Name, "none")))
}

func TestListAfter(t *testing.T) {
	p, ctx := newPlace(t), t.Context()
	for _, name := range []string{"10", "19", "20", "21/below"} {
		p.put("log/"+name, "x")
	}
	assert.ElementsMatch(t, []string{"20", "21/"}, names(t, p.path("log").ListAfter(ctx, "19")))
	assert.Empty(t, names(t, p.path("log").ListAfter(ctx, "21")))
	assert.Empty(t, names(t, p.path("log").ListAfter(ctx, "99")))
	var failure error
	for _, failure = range p.path("missing").ListAfter(ctx, "19") {
	}
	assert.ErrorIs(t, failure, fs.ErrNotExist)
}

func TestMarkersOfFoldersAreNoFiles(t *testing.T) {
	p, ctx := newPlace(t), t.Context()
	for _, marker := range []string{"t/", "t/empty/", "t/k=1_$folder$"} {
		p.put(marker, "")
	}
	p.put("t/k=1/a", "x")
	top := p.path("t")
	assert.ElementsMatch(t, []string{"empty/", "k=1/"}, names(t, top.List(ctx)))
	assert.ElementsMatch(t, []string{"empty/", "k=1/a"}, names(t, top.Storage.(storage.Flat).ListTree(ctx, top.Name, "")))
	assert.Empty(t, names(t, top.Join("empty").List(ctx)))
	info, err := top.Join("empty").Stat(ctx)
	require.NoError(t, err)
	assert.Equal(t, storage.Folder, info.Kind)

	assert.ErrorIs(t, top.Delete(ctx), fs.ErrExist)
	require.NoError(t, top.DeleteAll(ctx))
	assert.Empty(t, p.keys())
}

func TestAnObjectAndAFolderOfOneName(t *testing.T) {
	for content, kind := range map[string]storage.Kind{"data": storage.File, "": storage.Folder} {
		p := newPlace(t).through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if r.Method == http.MethodHead { // SeaweedFS cannot hold both.
				r.URL.Path += "-object"
				resign(r)
			}
			rewriting("both-object", "both")(w, r, pass)
		})
		p.put("both/a", "x")
		p.put("both-object", content)
		info, err := p.path("both").Stat(t.Context())
		require.NoError(t, err)
		assert.Equal(t, kind, info.Kind)
		assert.ElementsMatch(t, []string{"both", "both/"}, names(t, p.path("").List(t.Context())))
	}
}

func TestAKeyThatNoPathCanNameIsAnError(t *testing.T) {
	for _, part := range []string{"", ".", ".."} {
		p := newPlace(t).through(rewriting("unclean", part))
		p.put("t/a.json", `{"n": 1}`)
		p.put("t/unclean/b.json", `{"n": 2}`)
		assert.ErrorContains(t, second(p.path("t").Entries(t.Context())), `t/`+part+`/"`)
		p.session().Refuse(p.sql("SELECT * FROM json.`$/t`"), "no path can name the key")
	}
}

func TestAListingThatCannotGoOnIsAnError(t *testing.T) {
	p := newPlace(t).through(rewriting("<IsTruncated>false", "<IsTruncated>true"))
	p.put("a", "x")
	assert.ErrorContains(t, second(p.path("").Entries(t.Context())), "cut a listing short")
}
