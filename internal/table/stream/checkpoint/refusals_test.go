package checkpoint

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/types"
)

// stored returns a local folder with a mark, two segments and a record with a tail.
func stored(t *testing.T) string {
	disk := t.TempDir()
	r := startRun(t, storagetest.New(t, disk).Path(""), lasting(9000, 1500, 100))
	require.NoError(t, r.runTo(3))
	require.NoError(t, r.Close())
	require.Len(t, r.last.Segments, 2)
	require.NotEmpty(t, r.last.tail)
	return disk
}

// refusal returns why a query cannot open a folder, which must be left as it was.
func refusal(t *testing.T, disk string, folder storage.Path, query Query) string {
	t.Helper()
	before := filesIn(t, disk)
	_, _, err := Open(t.Context(), folder, query)
	require.Error(t, err)
	require.Equal(t, before, filesIn(t, disk))
	return err.Error()
}

func TestADamagedOrMissingFileIsRefused(t *testing.T) {
	disk := stored(t)
	folder := storagetest.New(t, disk).Path("")
	for name, content := range filesIn(t, disk) {
		damages := []string{content + "\x00", content[:len(content)-1]}
		for at := 0; at < len(content); at += 1 + at/8 {
			damages = append(damages, content[:at], content[:at]+string([]byte{content[at] ^ 0x40})+content[at+1:])
		}
		for _, damage := range damages {
			write(t, disk, name, damage)
			why := refusal(t, disk, folder, newQuery(t, layouts()...))
			require.Contains(t, why, "[CHECKPOINT_FILE_CHECKSUM_VERIFICATION_FAILED]")
			require.Contains(t, why, name)
		}
		require.NoError(t, os.Remove(filepath.Join(disk, name)))
		assert.Contains(t, refusal(t, disk, folder, newQuery(t, layouts()...)), "has lost its file "+name[:5])
		write(t, disk, name, content)
	}
	assert.EqualValues(t, 3, startRun(t, folder, lasting(9000, 1500, 100)).committed)
}

func TestACheckpointWithOnlyItsMarkIsNotNew(t *testing.T) {
	disk := t.TempDir()
	write(t, disk, markName, filesIn(t, stored(t))[markName])
	assert.Contains(t, refusal(t, disk, storagetest.New(t, disk).Path(""), newQuery(t)), "has lost its file step-*")
}

func TestASegmentOfAnotherCheckpointIsRefused(t *testing.T) {
	disk := t.TempDir()
	folder := storagetest.New(t, disk).Path("")
	r := startRun(t, folder, lasting(9000))
	require.NoError(t, r.runTo(1))
	require.NoError(t, r.Close())
	r.last.Segments[0].Checksum++ // Its frames are sound, and so is its size.
	content, err := r.last.encode()
	require.NoError(t, err)
	write(t, disk, recordName(r.last.Step), string(content))
	assert.Contains(t, refusal(t, disk, folder, newQuery(t, layouts()...)), r.last.Segments[0].name()+" is damaged")
}

func TestAMergeCopiesNoDamage(t *testing.T) {
	disk := t.TempDir()
	r := startRun(t, storagetest.New(t, disk).Path(""), churn)
	require.NoError(t, r.runTo(2))
	merged := r.last.Segments[0]
	write(t, disk, merged.name(), noise(0, int(merged.Size)))
	assert.ErrorContains(t, r.runTo(3), merged.name()+" is damaged")
}

func TestANewerVersionIsRefused(t *testing.T) {
	disk := stored(t)
	for name, content := range filesIn(t, disk) {
		if strings.HasPrefix(name, segmentPrefix) {
			continue
		}
		write(t, disk, name, "gosql checkpoint 2 in another form")
		assert.Regexp(t, `INVALID_LOG_VERSION.MAX_SUPPORTED_VERSION.* has version 2 `,
			refusal(t, disk, storagetest.New(t, disk).Path(""), newQuery(t, layouts()...)))
		write(t, disk, name, content)
	}
}

func TestAChangedQueryIsToldWhatHasChanged(t *testing.T) {
	disk := stored(t)
	folder := storagetest.New(t, disk).Path("")
	changed := func(change func(*state.Layout)) Query {
		all := layouts()
		change(&all[0])
		return newQuery(t, all...)
	}
	moreSources := newQuery(t, layouts()...)
	moreSources.Sources = []string{"folder", "kafka"}
	otherMeaning := changed(func(l *state.Layout) { l.Meaning = "noise by day" })
	moreKeys := changed(func(l *state.Layout) { l.Keys = 2 })
	otherType := changed(func(l *state.Layout) { l.Columns[1] = types.DateType })
	for want, query := range map[string]Query{
		`its sources were \[folder\], and are now \[folder, kafka\]`:   moreSources,
		`OPERATOR_NOT_MATCH.* were \["noise by batch", .*are now \[\]`: newQuery(t),
		`OPERATOR_NOT_MATCH.*batch"\], and are now \["noise by day"\]`: otherMeaning,
		`KEY_SCHEMA.*were \[bigint\], and are now \[bigint, binary\]`:  moreKeys,
		`VALUE_SCHEMA.*were \[binary\], and are now \[date\]`:          otherType,
	} {
		assert.Regexp(t, want, refusal(t, disk, folder, query))
	}
}

func TestAQueryMayChangeUntilItHasPlannedABatch(t *testing.T) {
	disk := t.TempDir()
	folder := storagetest.New(t, disk).Path("")
	require.NoError(t, startRun(t, folder, churn).Close())
	other, _, err := Open(t.Context(), folder, newQuery(t))
	require.NoError(t, err)
	require.NoError(t, other.Plan(t.Context(), batchOf(0)))
	require.NoError(t, other.Close())
	assert.Contains(t, refusal(t, disk, folder, newQuery(t, layouts()...)), "does not fit")
}

func TestWhatIsNotOursIsRefused(t *testing.T) {
	onEachStorage(t, func(t *testing.T, newProcess newProcess) {
		for _, test := range []struct{ name, content, want string }{
			{"a/c/metadata", `{"id":"0f4b3c1e-7a52-4a0c-9d57-1c1b7f0e2a66"}`, "is a checkpoint of Spark"},
			{"a/c/metadata", "of my own", `holds "metadata" and is no checkpoint`},
			{"a/c/metadata/a", "", `holds "metadata" and is no checkpoint`},
			{"a/c/offsets/0", "v1", `holds "offsets" and is no checkpoint`},
			{"a/c/part-0.csv", "1", `[STATE_STORE_CHECKPOINT_LOCATION_NOT_EMPTY]`},
			{"a/c/state-000000000001", "1", "has lost its file"},
			{"a/c", "1", "is a file"},
			{"a", "1", "a"},
		} {
			disk := t.TempDir()
			write(t, disk, test.name, test.content)
			assert.Contains(t, refusal(t, disk, newProcess(t, disk).Path("a/c"), newQuery(t)), test.want)
		}
	})
}

func TestOnlyItsOwnerCanReadTheState(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes here")
	}
	disk := stored(t)
	for name := range filesIn(t, disk) {
		info, err := os.Stat(filepath.Join(disk, name))
		require.NoError(t, err)
		assert.True(t, name == markName || info.Mode().Perm() == 0o600, "%s has the mode %v", name, info.Mode())
	}
}
