package parallel

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPanicIsTheErrorAndCancelsTheRest(t *testing.T) {
	err := Each(t.Context(), 8, func(ctx context.Context, i int) error {
		if i == 0 {
			panic("broken")
		}
		<-ctx.Done()
		return nil
	})
	assert.ErrorContains(t, err, "broken")
}
