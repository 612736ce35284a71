// Package storagesuite is the tests that every storage must pass, from its own methods up to SQL on a network
// that fails. It is not offered to users and may change.
package storagesuite

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

// Folder is a place that does not exist yet, and the settings that reach it.
type Folder struct {
	URL      string
	Settings map[string]string
}

// NewFolder returns a folder for one test. If proxy is not nil, the way to the server leads through it.
type NewFolder func(t *testing.T, proxy *networktest.Proxy) Folder

// Run runs the suite. Call it straight from a test function, since it runs that again in the writers that it kills.
func Run(t *testing.T, newFolder NewFolder) {
	if actAsWriter(t) {
		return
	}
	topTest := t.Name()
	for _, test := range []struct {
		name string
		run  func(*place)
	}{
		{"ObjectsKeepTheirNamesAndBytes", objectsKeepTheirNamesAndBytes},
		{"ErrorsHaveTheirClass", errorsHaveTheirClass},
		{"ALargeObjectIsReadInRanges", aLargeObjectIsReadInRanges},
		{"AReadKeepsToItsVersion", aReadKeepsToItsVersion},
		{"OneOfManyPutsWins", oneOfManyPutsWins},
		{"OverAThousandObjects", overAThousandObjects},
		{"EveryFormat", everyFormat},
		{"PartitionsAndGlobs", partitionsAndGlobs},
		{"EmptyFiles", emptyFiles},
		{"AFailedWriteLeavesNothing", aFailedWriteLeavesNothing},
		{"NoFolderIsMadeBelowAFile", noFolderIsMadeBelowAFile},
		{"RowsAreChanged", rowsAreChanged},
		{"ReadersSeeWholeCommits", readersSeeWholeCommits},
		{"RacingAppendsAllLand", racingAppendsAllLand},
		{"AStreamGoesOnFromItsCheckpoint", aStreamGoesOnFromItsCheckpoint},
		{"Confinement", confinement},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(newPlace(t, newFolder, nil)) })
	}
	for _, test := range []struct {
		name string
		run  func(*place)
	}{
		{"Cuts", cuts},
		{"Stalls", stalls},
		{"Throttling", throttling},
		{"ASilentServerIsGivenUp", aSilentServerIsGivenUp},
		{"CancellingEndsAWait", cancellingEndsAWait},
		{"AnOverwriteIsKilledAtEachStep", func(p *place) { killAtEachStep(p, topTest, "parquet") }},
		{"ADeltaCommitIsKilledAtEachStep", func(p *place) { killAtEachStep(p, topTest, "delta") }},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(newPlace(t, newFolder, networktest.New(t))) })
	}
}

// place is one test in its folder.
type place struct {
	*testing.T
	Folder
	top   storage.Path
	proxy *networktest.Proxy
}

func newPlace(t *testing.T, newFolder NewFolder, proxy *networktest.Proxy) *place {
	p := &place{T: t, Folder: newFolder(t, proxy), proxy: proxy}
	p.top = p.resolve(p.URL)
	return p
}

// settings returns the folder's settings and more, as key=value.
func (p *place) settings(more ...string) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(p.Settings)) {
		pairs = append(pairs, key+"="+p.Settings[key])
	}
	return append(pairs, more...)
}

func (p *place) resolve(location string, more ...string) storage.Path {
	var settings conf.Settings
	var err error
	for _, pair := range p.settings(more...) {
		key, value, _ := strings.Cut(pair, "=")
		settings, err = settings.With(key, value)
		require.NoError(p, err)
	}
	path, err := storage.Resolve(location, settings)
	require.NoError(p, err)
	return path
}

func (p *place) session(more ...string) *enginetest.Session {
	return enginetest.Start(p.T, p.settings(more...)...)
}

// sql puts the folder's URL for each $, and fills in the arguments as fmt does.
func (p *place) sql(text string, args ...any) string {
	return strings.ReplaceAll(fmt.Sprintf(text, args...), "$", p.URL)
}

// vacant returns a path below the folder at which an object can be made.
func (p *place) vacant(name string) storage.Path {
	path := p.top.Join(name)
	if path.HasFolders() {
		require.NoError(p, path.Parent().MakeFolders(p.Context()))
	}
	return path
}

func (p *place) put(name, content string) storage.Path {
	path := p.vacant(name)
	require.NoError(p, path.WriteAll(p.Context(), []byte(content), storage.Usual))
	return path
}

func (p *place) content(path storage.Path) string {
	data, err := path.ReadAll(p.Context())
	require.NoError(p, err)
	return string(data)
}

// tree returns the names of the objects at any depth below a folder, in order.
func (p *place) tree(folder storage.Path) (names []string) {
	entries, err := folder.Entries(p.Context())
	require.NoError(p, storage.UnlessMissing(err))
	for _, entry := range entries {
		if entry.Kind != storage.Folder {
			names = append(names, entry.Name)
			continue
		}
		for _, below := range p.tree(folder.Join(entry.Name)) {
			names = append(names, entry.Name+"/"+below)
		}
	}
	slices.Sort(names)
	return names
}

// pending returns the uploads that are held back below the folder.
func (p *place) pending() (names []string) {
	if uploader, ok := p.top.Storage.(storage.Uploader); ok {
		for upload, err := range uploader.Uploads(p.Context(), p.top.Name) {
			require.NoError(p, err)
			names = append(names, upload.Name)
		}
	}
	return names
}

// noise returns bytes that are the same at every run, and that do not compress.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func second[T any](_ T, err error) error { return err }
