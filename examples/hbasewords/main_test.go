package main

import (
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
)

func TestWordsGoFromHDFSToHBase(t *testing.T) {
	hdfs, quorum := os.Getenv("GOSQL_TEST_HDFS"), os.Getenv("GOSQL_TEST_HBASE")
	if hdfs == "" || quorum == "" {
		t.Skip("run .ci/hadoop, which starts HDFS and HBase")
	}
	table := "words" + rand.Text()[:10]
	askHBase(t, "create", table, "family\tinfo")
	text, err := os.ReadFile("../../testdata/wordcount.txt")
	require.NoError(t, err)
	file, err := storage.Resolve(hdfs+"/"+table+".txt", conf.Settings{})
	require.NoError(t, err)
	require.NoError(t, file.WriteAll(t.Context(), text, storage.Usual))

	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, file.String(), quorum, table))
	require.Equal(t, "the most frequent: [{spark 11} {hive 6} {mapreduce 4}]\n"+
		"more than twice: [{hadoop 3} {hive 6} {mapreduce 4} {spark 11}]\n", out.String())

	var want string
	for _, w := range [][2]string{{"hadoop", "3"}, {"hdfs", "2"}, {"hive", "6"}, {"mapreduce", "4"}, {"spark", "11"}, {"sql", "2"}} {
		want += "string=" + w[0] + "\tinfo:frame\tlong=" + w[1] + "\tinfo:rdd\tlong=" + w[1] + "\n"
	}
	require.Equal(t, want, askHBase(t, "dump", table, "string\tinfo:frame\tlong\tinfo:rdd\tlong"))
}

// askHBase has HBase's own client carry out a command of connectors/hbase/testdata/Peer.java.
func askHBase(t *testing.T, command, table, body string) string {
	url := os.Getenv("GOSQL_TEST_HBASE_PEER") + "/" + command + "/" + table
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(answer))
	return string(answer)
}
