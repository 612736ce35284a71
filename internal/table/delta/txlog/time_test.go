package txlog

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func wantVersions(t *testing.T, l *Log, byMillis map[int64]string) {
	t.Helper()
	for millis, want := range byMillis {
		version, err := l.VersionAt(t.Context(), time.UnixMilli(millis))
		if err != nil {
			assert.ErrorContains(t, err, want, millis)
			assert.Greater(t, len(want), 1, "%d gives %v", millis, err)
		} else {
			assert.Equal(t, want, fmt.Sprint(version), millis)
		}
	}
}

const tooEarly, tooLate = "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION", "DELTA_TIMESTAMP_GREATER_THAN_COMMIT"

func TestTimesOfFilesAreMadeToRise(t *testing.T) {
	d := appends(t, 5, `"delta.enableExpiredLogCleanup":"false"`)
	for version, millis := range []int64{1000, 3000, 2000, 3000, 5000} {
		d.touch(entryName(version), time.UnixMilli(millis))
	}
	commits, err := d.open().Commits(t.Context())
	require.NoError(t, err)
	at := time.UnixMilli
	assert.Equal(t, []Commit{{0, at(1000)}, {1, at(3000)}, {2, at(3001)}, {3, at(3002)}, {4, at(5000)}}, commits)
	wantVersions(t, d.open(), map[int64]string{999: tooEarly, 1000: "0", 2999: "0", 3001: "2", 4999: "3", 5000: "4", 5001: tooLate})

	d.checkpoint(3)
	d.delete(entryName(1))
	wantVersions(t, d.open(), map[int64]string{1500: entryName(1), 4000: "3"})
	d.delete(entryName(0))
	wantVersions(t, d.open(), map[int64]string{2500: tooEarly, 4000: "3"})
}

func TestInCommitTimestampsOutweighFiles(t *testing.T) {
	stamp := func(millis int) string { return fmt.Sprintf(`{"commitInfo":{"inCommitTimestamp":%d}}`, millis) }
	d := appends(t, 2)
	d.commit(2, stamp(5000), `{"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["inCommitTimestamp"]}}`,
		metadataLine("one", `"delta.enableInCommitTimestamps":"true"`,
			`"delta.inCommitTimestampEnablementVersion":"2"`, `"delta.inCommitTimestampEnablementTimestamp":"5000"`))
	d.commit(3, stamp(7000), addLine("a"))
	d.touch(entryName(0), time.UnixMilli(1000))
	d.touch(entryName(1), time.UnixMilli(3000))
	wantVersions(t, d.open(), map[int64]string{999: tooEarly, 2000: "0", 4999: "1", 5000: "2", 6999: "2", 7000: "3", 7001: tooLate})
	modified, err := d.open().Modified(t.Context(), d.latest(d.open()))
	require.NoError(t, err)
	assert.Equal(t, time.UnixMilli(7000), modified)

	d.touch(entryName(0), time.UnixMilli(9000)) // as a copy of the table would
	wantVersions(t, d.open(), map[int64]string{4999: tooEarly, 6000: "2", 9000: tooLate})
	d.commit(4, addLine("b"))
	wantVersions(t, d.open(), map[int64]string{6000: entryName(4)})
}
