package xpath

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEvaluationEndsAfterItsSteps(t *testing.T) {
	e, err := Compile("//*[//*[//*[//*[//*[//*[//*[//*[//*[//*]]]]]]]]]")
	require.NoError(t, err)
	m := newMeter(0, func() error { return nil })
	m.mostSteps = 1 << 20
	root, err := parseDocument("<a><b/><b/><b/><b/><b/><b/><b/><b/><b/></a>", m)
	require.NoError(t, err)
	defer func() { require.ErrorContains(t, recover().(abort).err, "steps") }()
	place{root, 1, 1}.evaluate(e)
}
