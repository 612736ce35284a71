package hbase

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

// fixture is a new table on the test cluster, and a session that knows it as t.
type fixture struct {
	*enginetest.Session
	t                     *testing.T
	quorum, name, mapping string
}

// connect returns a fixture whose table has yet to be created.
func connect(t *testing.T, settings ...string) *fixture {
	quorum := os.Getenv("GOSQL_TEST_HBASE")
	if quorum == "" {
		t.Skip("run .ci/hadoop, which starts HBase and sets GOSQL_TEST_HBASE")
	}
	return &fixture{Session: enginetest.Start(t, settings...), t: t, quorum: quorum, name: "t" + rand.Text()[:10]}
}

// create makes the table with the families f and g, and whatever else Peer.java's create takes.
func (f *fixture) create(mapping string, more ...string) *fixture {
	f.peer("create", append([]string{"family f", "family g"}, more...)...)
	f.mapping = mapping
	f.Do("CREATE TABLE t " + f.using(mapping))
	return f
}

func (f *fixture) using(mapping string, more ...string) string {
	options := fmt.Sprintf("'%s' '%s', '%s' '%s', '%s' '%s'", quorumOption, f.quorum, tableOption, f.name, mappingOption, mapping)
	return "USING hbase OPTIONS (" + strings.Join(append([]string{options}, more...), ", ") + ")"
}

// save writes a query's rows as a DataFrame's writer does.
func (f *fixture) save(ctx context.Context, query string, mode table.SaveMode) error {
	frame, err := f.SQL(ctx, query, engine.Args{})
	if err != nil {
		return err
	}
	options := map[string]string{quorumOption: f.quorum, tableOption: f.name, mappingOption: f.mapping}
	return frame.Save(ctx, table.Target{Format: "hbase", Options: options, Mode: mode})
}

// peer has HBase's own client do something to the table, and returns the lines of its answer.
// In both directions a space parts words, and a no-break space stands for one within a word.
func (f *fixture) peer(command string, lines ...string) []string {
	f.t.Helper()
	answer, err := f.tryPeer(command, lines...)
	require.NoError(f.t, err)
	return answer
}

func (f *fixture) tryPeer(command string, lines ...string) ([]string, error) {
	body := strings.NewReplacer(" ", "\t", "\u00a0", " ").Replace(strings.Join(lines, "\n"))
	url := os.Getenv("GOSQL_TEST_HBASE_PEER") + "/" + command + "/" + f.name
	request, err := http.NewRequestWithContext(f.t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", command, answer)
	}
	text := strings.NewReplacer("\t", " ", " ", "\u00a0").Replace(string(answer))
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), err
}

// proxied leads every connection through one proxy until the test ends.
func proxied(t *testing.T) *networktest.Proxy {
	proxy := networktest.New(t)
	var mu sync.Mutex
	forwards := map[string]string{}
	dial = func(p network.Policy, ctx context.Context, kind, address string) (net.Conn, error) {
		mu.Lock()
		defer mu.Unlock()
		if forwards[address] == "" {
			forwards[address] = proxy.Forward(t, address)
		}
		return p.Dial(ctx, kind, forwards[address])
	}
	t.Cleanup(func() { dial = network.Policy.Dial })
	return proxy
}

// after returns a rule that passes so many bytes one way, then calls once, and leaves all later chunks to then.
func after(bytes int, toServer bool, once func(), then networktest.Action) networktest.Rule {
	var mu sync.Mutex
	return func(c networktest.Chunk) networktest.Action {
		mu.Lock()
		defer mu.Unlock()
		if bytes <= 0 {
			return then
		}
		if c.ToServer == toServer {
			if bytes -= len(c.Data); bytes <= 0 {
				once()
			}
		}
		return networktest.Pass
	}
}
