package storagesuite

import (
	"encoding/hex"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

func aStreamGoesOnFromItsCheckpoint(p *place) {
	distinctLines := func(format string) dataframe.StreamWriter {
		spark := (*session.Session)(p.session().Engine)
		return spark.ReadStream().Option("maxFilesPerTrigger", 1).Text(p.sql("$/in")).Distinct().WriteStream().
			Format(format).Option("path", p.sql("$/%s", format)).Option("checkpointLocation", p.sql("$/checkpoints/%s", format))
	}
	formats := []string{"parquet", "delta"}
	runBoth := func() {
		for _, format := range formats {
			query, err := distinctLines(format).Trigger(streaming.AvailableNow()).Start(p.Context())
			require.NoError(p, err)
			require.NoError(p, query.AwaitTermination(p.Context()))
		}
	}
	// The long lines make files of state, and the second has the first merged.
	long, longer := hex.EncodeToString(noise(20_000)), hex.EncodeToString(noise(100_000))
	p.put("in/1.txt", "a\n"+long+"\n")
	runBoth()
	p.put("in/2.txt", "a\nbb\n"+longer+"\n"+long+"\n")
	p.put("in/3.txt", "bb\nccc\n")
	runBoth()
	p.put("in/4.txt", "a\nccc\ndddd\n"+longer+"\n"+long+"\n")
	runBoth()
	for _, format := range formats {
		p.session().Want(p.sql("SELECT length(value) FROM %s.`$/%[1]s` ORDER BY 1", format), "1", "2", "3", "4", "40000", "200000")
		require.Regexp(p, `^metadata state-\d+ step-\d+$`, strings.Join(p.tree(p.top.Join("checkpoints", format)), " "))
	}

	running, err := distinctLines("delta").Start(p.Context())
	require.NoError(p, err)
	_, err = distinctLines("delta").Start(p.Context())
	require.ErrorContains(p, err, "CONCURRENT_QUERY")
	require.NoError(p, running.Stop())
}
