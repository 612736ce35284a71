package hdfs_test

import (
	"bytes"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage"
)

// blockSize is the test cluster's default. Its replication is 2.
const blockSize = 2 << 20

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func second[T any](_ T, err error) error { return err }

func put(t *testing.T, path storage.Path, data []byte) storage.Path {
	require.NoError(t, path.WriteAll(t.Context(), data, storage.Usual))
	return path
}

// wantContent checks that both Hadoop's client and ours read some bytes from a closed file.
func wantContent(t *testing.T, path storage.Path, want []byte) {
	t.Helper()
	require.Contains(t, admin(t, "describe", path.Name), fmt.Sprintf("closed=true md5=%x", md5.Sum(want)))
	got, err := path.ReadAll(t.Context())
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got), "%s has other bytes", path)
}

func TestSizesAroundChunksPacketsAndBlocks(t *testing.T) {
	folder, random := newFolder(t, nameNode(t)), rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 511, 512, 513, 64<<10 - 1, 64 << 10, 64<<10 + 1, blockSize, 2*blockSize + 1} {
		data, path := noise(size), folder.Join(fmt.Sprint(size))
		w, err := path.Create(t.Context(), storage.Usual)
		require.NoError(t, err)
		for rest := data; len(rest) > 0; {
			n, err := w.Write(rest[:min(len(rest), 1+random.IntN(1<<random.IntN(21)))])
			require.NoError(t, err)
			rest = rest[n:]
		}
		require.NoError(t, w.Finish(t.Context()))
		wantContent(t, path, data)

		object, err := path.Open(t.Context())
		require.NoError(t, err)
		for range min(size, 10) {
			from := random.IntN(size)
			got := make([]byte, 1+random.IntN(size-from))
			require.NoError(t, second(object.ReadAt(t.Context(), got, int64(from))))
			require.True(t, bytes.Equal(data[from:][:len(got)], got), "%d bytes from %d of %d", len(got), from, size)
		}
	}
}

func TestLayoutAndPermissionsOfNewFiles(t *testing.T) {
	address := nameNode(t)
	folder := newFolder(t, address)
	assert.Equal(t, "alice rwxr-xr-x", admin(t, "describe", folder.Name))
	assert.Contains(t, admin(t, "describe", put(t, folder.Join("a"), nil).Name), "alice rw-r--r-- replicas=2 block=2097152")
	require.NoError(t, folder.Join("private").PutIfAbsent(t.Context(), nil, storage.Private))
	assert.Contains(t, admin(t, "describe", folder.Join("private").Name), "alice rw-------")

	folder = newFolder(t, address, "spark.hadoop.dfs.blocksize=1m", "spark.hadoop.dfs.replication=3",
		"spark.hadoop.fs.permissions.umask-mode=007", "spark.hadoop.dfs.client.use.datanode.hostname=true")
	data := noise(1<<20 + 5)
	path := put(t, folder.Join("a"), data)
	assert.Equal(t, "alice rwxrwx---", admin(t, "describe", folder.Name))
	assert.Contains(t, admin(t, "describe", path.Name), "alice rw-rw---- replicas=3 block=1048576")
	assert.Len(t, strings.Fields(admin(t, "holders", path.Name)), 3)
	wantContent(t, path, data)
}

func TestNamesAndFolders(t *testing.T) {
	ctx, folder := t.Context(), newFolder(t, nameNode(t))
	a, b := put(t, folder.Join("a"), []byte("a")), put(t, folder.Join("b"), []byte("b"))
	assert.ErrorIs(t, second(a.Create(ctx, storage.Usual)), fs.ErrExist)
	assert.ErrorIs(t, folder.MakeFolder(ctx), fs.ErrExist)
	for _, below := range []storage.Path{folder.Join("absent/x"), a.Join("x")} {
		assert.ErrorIs(t, second(below.Stat(ctx)), fs.ErrNotExist, below)
		assert.ErrorIs(t, second(below.Create(ctx, storage.Usual)), fs.ErrNotExist, below)
		assert.ErrorIs(t, below.MakeFolder(ctx), fs.ErrNotExist, below)
		assert.ErrorIs(t, below.Delete(ctx), fs.ErrNotExist, below)
		assert.ErrorIs(t, below.Rename(ctx, b), fs.ErrNotExist, below)
		assert.ErrorIs(t, b.Rename(ctx, below), fs.ErrNotExist, below)
	}
	assert.ErrorContains(t, second(a.Entries(ctx)), "not a folder")
	assert.ErrorContains(t, second(folder.Open(ctx)), "it is a folder")
	assert.ErrorContains(t, second(folder.Join("12:30").Create(ctx, storage.Usual)), "Invalid")
	require.NoError(t, a.Rename(ctx, b))
	wantContent(t, b, []byte("a"))
	assert.ErrorIs(t, second(a.Stat(ctx)), fs.ErrNotExist)
}

func TestAnotherUserIsDenied(t *testing.T) {
	ctx, folder := t.Context(), newFolder(t, nameNode(t))
	require.NoError(t, folder.Join("private.json").PutIfAbsent(ctx, []byte(`{"n": 1}`), storage.Private))
	query := "SELECT * FROM json.`" + folder.String() + "`"
	enginetest.Start(t).Want(query, "1")

	t.Setenv("HADOOP_USER_NAME", "bob")
	folder = resolve(t, folder.String())
	assert.ErrorIs(t, second(folder.Join("private.json").Open(ctx)), fs.ErrPermission)
	assert.ErrorIs(t, second(folder.Join("new").Create(ctx, storage.Usual)), fs.ErrPermission)
	assert.ErrorIs(t, folder.Join("private.json").Delete(ctx), fs.ErrPermission)
	t.Log(enginetest.Start(t).Refuse(query, folder.String(), "Permission denied: user=bob"))
}

func TestQuotas(t *testing.T) {
	ctx, address := t.Context(), nameNode(t)
	few, small := newFolder(t, address), newFolder(t, address)
	admin(t, "limit-names", few.Name)
	put(t, few.Join("a"), nil)
	assert.ErrorIs(t, few.Join("b").WriteAll(ctx, nil, storage.Usual), storage.ErrFull)

	admin(t, "limit-space", small.Name)
	assert.ErrorIs(t, small.Join("a").PutIfAbsent(ctx, noise(2*blockSize), storage.Usual), storage.ErrFull)
	assert.Empty(t, names(t, small))
}

func TestAnAppendedFileIsAnotherVersion(t *testing.T) {
	ctx := t.Context()
	path := put(t, newFolder(t, nameNode(t)).Join("log"), []byte("from Go\n"))
	version, err := path.Stat(ctx)
	require.NoError(t, err)
	admin(t, "append", path.Name)
	object, err := path.Storage.(storage.Remote).OpenKnown(ctx, path.Name, version)
	require.NoError(t, err)
	assert.ErrorIs(t, second(object.ReadAt(ctx, make([]byte, 1), 0)), storage.ErrChanged)
	wantContent(t, path, []byte("from Go\nfrom Java\n"))
}

func TestWhatCannotBeReadRightlyIsRefused(t *testing.T) {
	ctx, address := t.Context(), nameNode(t)
	s := enginetest.Start(t)
	text := func(folder storage.Path) string { return "SELECT * FROM text.`" + folder.String() + "`" }

	open := newFolder(t, address)
	w, err := open.Join("a").Create(ctx, storage.Usual)
	require.NoError(t, err)
	require.NoError(t, second(w.Write(bytes.Repeat([]byte("a line\n"), blockSize/4))))
	s.Refuse(text(open), "still open for writing")
	require.NoError(t, w.Abort())

	striped := newFolder(t, address)
	admin(t, "erasure-code", striped.Name)
	wantContent(t, put(t, striped.Join("ours"), []byte("replicated")), []byte("replicated"))
	admin(t, "append", striped.Join("theirs").Name)
	s.Refuse(text(striped), "UNSUPPORTED_FEATURE", "erasure-coded")

	zone := newFolder(t, address)
	admin(t, "encrypt", zone.Name)
	assert.ErrorContains(t, zone.Join("ours").WriteAll(ctx, []byte("secret"), storage.Usual), "encryption zone")
	assert.ErrorIs(t, second(zone.Join("ours").Stat(ctx)), fs.ErrNotExist)
	admin(t, "append", zone.Join("theirs").Name)
	s.Refuse(text(zone), "UNSUPPORTED_FEATURE", "encryption zone")
}

func TestCorruptReplicas(t *testing.T) {
	data := noise(100_000)
	path := put(t, newFolder(t, nameNode(t)).Join("a"), data)
	admin(t, "corrupt", path.Name)
	for range 10 { // The name node shuffles the replicas.
		got, err := path.ReadAll(t.Context())
		require.NoError(t, err)
		require.True(t, bytes.Equal(data, got))
	}
	admin(t, "corrupt", path.Name)
	assert.ErrorContains(t, second(path.ReadAll(t.Context())), "checksum")
}

func TestServersThatAreNoUse(t *testing.T) {
	nameNode(t)
	s := enginetest.Start(t)
	for address, want := range map[string]string{
		admin(t, "web", ""):      "this is a web port",
		admin(t, "kerberos", ""): "Kerberos, which the name node demands, is not supported",
		admin(t, "standby", ""):  "it is a standby",
	} {
		message := s.Refuse("SELECT * FROM 'hdfs://"+address+"/a.csv'", "hdfs://"+address, want)
		assert.NotContains(t, message, "NOT_FOUND")
		t.Log(message)
	}
}

func TestServersThatAreNotThere(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("HADOOP_USER_NAME", "alice")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	s := enginetest.Start(t)
	location := fmt.Sprintf("hdfs://%s/a.csv", listener.Addr())
	message := s.Refuse("SELECT * FROM '"+location+"'", "cannot read "+location, "refused")
	assert.Equal(t, 1, strings.Count(message, location+":"), "the place is named once")

	// A name with an empty label is not found without a question to any server.
	resolver := net.DefaultResolver
	defer func() { net.DefaultResolver = resolver }()
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.ErrUnsupported
	}}
	t.Log(s.Refuse("SELECT * FROM 'hdfs://no..such/a.csv'", "no..such is neither a known host nor a name service"))
}

func TestNothingIsLeftRunning(t *testing.T) {
	folder := newFolder(t, nameNode(t))
	wantContent(t, put(t, folder.Join("finished"), noise(100_000)), noise(100_000))
	w, err := folder.Join("aborted").Create(t.Context(), storage.Usual)
	require.NoError(t, err)
	require.NoError(t, second(w.Write(noise(100_000))))
	require.NoError(t, w.Abort())
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		var stacks strings.Builder
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		assert.NotContains(t, stacks.String(), "internal/protocol")
	}, time.Minute, 10*time.Millisecond)
}

func names(t *testing.T, folder storage.Path) (all []string) {
	entries, err := folder.Entries(t.Context())
	require.NoError(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name)
	}
	return all
}
