package microbatch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/table/stream"
)

type resting struct {
	stream.Source
	rest time.Duration
}

func (r resting) Rest() time.Duration { return r.rest }

func TestAnIdleQueryWaitsByWhatItsLookCostsAndItsSourcesAsk(t *testing.T) {
	const ms = time.Millisecond
	eager, slow, slower := struct{ stream.Source }{}, resting{rest: 50 * ms}, resting{rest: 200 * ms}
	assert.Equal(t, 10*ms, pollingDelay([]stream.Source{eager}, ms))
	assert.Equal(t, 900*ms, pollingDelay([]stream.Source{slow}, 100*ms))
	assert.Equal(t, 10*time.Second, pollingDelay([]stream.Source{eager}, time.Minute))
	assert.Equal(t, 50*ms, pollingDelay([]stream.Source{slow, slower}, ms))
	assert.Equal(t, 10*ms, pollingDelay([]stream.Source{eager, slower}, ms))
}
