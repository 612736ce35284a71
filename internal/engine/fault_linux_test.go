package engine

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A spill file has no name, so these faults reach it through the test's own descriptors.

// swapFor returns a fault that puts another file behind a descriptor.
func swapFor(path string, flags int) func(link string) error {
	return func(link string) error {
		fd, err := strconv.Atoi(filepath.Base(link))
		if err != nil {
			return err
		}
		other, err := os.OpenFile(path, flags, 0)
		if err != nil {
			return err
		}
		defer other.Close() //nolint:errcheck // Nothing was written.
		return unix.Dup3(int(other.Fd()), fd, unix.O_CLOEXEC)
	}
}

func flipAByte(link string) error {
	file, err := os.OpenFile(link, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // The test sees whether the write took.
	b := []byte{0}
	if _, err := file.ReadAt(b, 100); err != nil {
		return err
	}
	_, err = file.WriteAt([]byte{^b[0]}, 100)
	return err
}

func TestAFaultInASpillFileIsAnError(t *testing.T) {
	const rows = "(SELECT hook(id) AS n FROM range(0, 300000, 1, 1))"
	for cause, fault := range map[string]func(string) error{
		"no space left":       swapFor("/dev/full", os.O_RDWR),
		"bad file descriptor": swapFor("/dev/null", os.O_WRONLY), // Writing works, and reading fails.
		"checksum":            flipAByte,
		"cannot read":         func(link string) error { return os.Truncate(link, 50) },
	} {
		for _, text := range []string{
			"SELECT count(DISTINCT n) FROM " + rows,
			"SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY n % 100 ORDER BY n) * 100 AS r FROM " + rows + ")",
			"SELECT /*+ merge(r) */ count(*) FROM " + rows + " JOIN range(300000) r ON n = r.id",
		} {
			e, folder := limited(t, "256k")
			frameOf(t, e, "SET spark.sql.shuffle.partitions=4")
			var mu sync.Mutex
			seen := 0
			hook(t, e, func(rows int) {
				mu.Lock()
				defer mu.Unlock()
				if seen += rows; seen >= 200_000 && seen-rows < 200_000 {
					assert.NotEmpty(t, openFiles(folder), text)
					for _, link := range openFiles(folder) {
						assert.NoError(t, fault(link))
					}
				}
			})
			err := refusal(t, e, text)
			assert.ErrorContains(t, err, "SPILL_FAILED", text)
			assert.ErrorContains(t, err, cause, text)
			if cause == "checksum" {
				assert.Equal(t, "300000", ask(t, e, text))
			}
			assert.Equal(t, "45", ask(t, e, "SELECT sum(id) FROM range(10)"))
		}
	}
}

func TestAMissingSpillFolderIsNamed(t *testing.T) {
	e, folder := limited(t, "256k")
	require.NoError(t, os.Remove(folder))
	assert.ErrorContains(t, refusal(t, e, "SELECT * FROM range(300000) ORDER BY -id"), folder+" (spark.local.dir)")
}

func TestAFaultInAnInputFileIsAnError(t *testing.T) {
	e, folder := limited(t, "64m")
	frameOf(t, e, "SET spark.sql.files.maxRecordsPerFile=5000")
	for _, format := range []string{"parquet", "arrow", "csv", "json"} {
		for name, fault := range map[string]func(string) error{
			"removed":   os.Remove,
			"cut short": func(path string) error { return os.Truncate(path, 64) },
			"unreadable": func(path string) error {
				_ = os.Remove(path) // Mkdir fails if this did.
				return os.Mkdir(path, 0o700)
			},
		} {
			data := filepath.Join(folder, format+name)
			frameOf(t, e, "INSERT OVERWRITE DIRECTORY '"+data+"' USING "+format+" SELECT id FROM range(40000)")
			frameOf(t, e, "CREATE OR REPLACE TEMP VIEW v (id BIGINT) USING "+format+" OPTIONS (path '"+data+"')")
			require.Equal(t, "799980000", ask(t, e, "SELECT sum(id) FROM v"))
			var once sync.Once
			hook(t, e, func(int) {
				once.Do(func() {
					parts, _ := filepath.Glob(data + "/part*")
					assert.NoError(t, fault(parts[len(parts)-1]))
				})
			})
			assert.ErrorContains(t, refusal(t, e, "SELECT hook(id) FROM (SELECT /*+ coalesce(1) */ * FROM v)"), "FAILED_READ_FILE", format+" "+name)
		}
	}
}
