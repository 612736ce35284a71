// Package ui is the read-only web UI: a bounded history of events, the JSON
// routes that give it out, and the page that draws those. It is not offered to
// users and may change.
package ui

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/observe/trace"
)

//go:embed assets
var assets embed.FS

// Source is what the UI shows.
type Source struct {
	Events    *trace.Bus
	Workers   int
	Memory    *memory.Pool
	Settings  *conf.Live
	Concealed *conf.Concealed      // the values of settings that were used as secrets
	Tables    func() []trace.Cache // those held in memory
}

// NewHandler returns the UI, which records the jobs that start from now on. Its links are relative, so it may be mounted anywhere.
func NewHandler(source Source) http.Handler {
	h := record(source.Events)
	routes := http.NewServeMux()
	get := func(path string, value func(*http.Request) (any, bool)) {
		routes.HandleFunc("/api/v1/"+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			body, found := value(r)
			if !found {
				w.WriteHeader(http.StatusNotFound)
				body = map[string]string{"error": "there is no such route, job, stage or stream, or it has left the history"}
			}
			_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
		})
	}
	get("", func(*http.Request) (any, bool) { return nil, false })
	get("jobs", func(*http.Request) (any, bool) { return h.listJobs(), true })
	get("jobs/{job}", func(r *http.Request) (any, bool) { return h.job(number(r, "job")) })
	get("jobs/{job}/stages/{stage}", func(r *http.Request) (any, bool) { return h.stage(number(r, "job"), number(r, "stage")) })
	get("streams", func(*http.Request) (any, bool) { return h.listStreams(), true })
	get("streams/{run}", func(r *http.Request) (any, bool) { return h.stream(r.PathValue("run")) })
	get("application", func(*http.Request) (any, bool) { return source.application(), true })
	get("caches", func(*http.Request) (any, bool) { return append(source.Events.Caches.Read(), source.Tables()...), true })
	get("accumulators", func(*http.Request) (any, bool) { return source.Events.Accumulators.Read(), true })
	get("settings", func(*http.Request) (any, bool) { return source.settings(), true })
	files, _ := fs.Sub(assets, "assets") // It fails only for a malformed name.
	routes.Handle("/", http.FileServerFS(files))
	return readOnly(routes)
}

// number returns a part of the path as an ID, or -1.
func number(r *http.Request, name string) int {
	if id, err := strconv.Atoi(r.PathValue(name)); err == nil {
		return id
	}
	return -1
}

func readOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "the UI is read-only", http.StatusMethodNotAllowed)
			return
		}
		if !strings.HasPrefix(r.URL.Path, "/") { // The host stripped a prefix that ends in a slash.
			r = r.Clone(r.Context())
			r.URL.Path, r.URL.RawPath = "/"+r.URL.Path, ""
		}
		next.ServeHTTP(w, r)
	})
}

type application struct {
	Name        string `json:"name"`
	Workers     int    `json:"workers"`
	MemoryUsed  int64  `json:"memoryUsedBytes"`
	MemoryLimit int64  `json:"memoryLimitBytes"`
}

func (s Source) application() application {
	name, _ := s.Settings.Current().Lookup("spark.app.name")
	return application{name, s.Workers, s.Memory.Used(), s.Memory.Limit()}
}

type setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Set   bool   `json:"set"`
	Help  string `json:"help"`
}

// settings returns, by key, the settings that were set and those that we honour.
func (s Source) settings() (all []setting) {
	settings := s.Settings.Current()
	set, help := settings.Keys(), map[string]string{}
	keys := slices.Clone(set)
	for _, d := range conf.Declarations() {
		keys, help[d.Name] = append(keys, d.Name), d.Help
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		value, _ := settings.Lookup(key)
		all = append(all, setting{key, s.Concealed.Shown(key, value), slices.Contains(set, key), help[key]})
	}
	return all
}
