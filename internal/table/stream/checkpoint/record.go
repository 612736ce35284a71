package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// version is that of the stored format: the files of this package, and what the stores and sources put in them.
const version = 1

// record is the checkpoint after one step. It is stored as a line of JSON, and then the tail.
type record struct {
	Step       int64             `json:"step"`
	QueryID    string            `json:"queryId"`
	Shape      shape             `json:"query"`
	Committed  *Batch            `json:"committed,omitempty"`
	Watermarks stream.Watermarks `json:"watermarks"`
	Pending    *Batch            `json:"pending,omitempty"`
	// The state is the frames of the Segments in order, and then those of the tail.
	Segments []segment `json:"segments,omitempty"`
	tail     []byte
}

func (r record) hasBatch() bool { return r.Committed != nil || r.Pending != nil }

func (r record) encode() ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Offsets are compared as bytes.
	if err := encoder.Encode(r); err != nil {
		return nil, err
	}
	body.Write(r.tail)
	return seal(body.Bytes()), nil
}

func readRecord(ctx context.Context, folder storage.Path, step int64) (r record, _ error) {
	file := folder.Join(recordName(step))
	content, err := file.ReadAll(ctx)
	if err != nil {
		return r, err
	}
	body, err := unseal(file, content)
	if err != nil {
		return r, err
	}
	line, tail, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(line, &r); err != nil {
		return r, damaged(file, err.Error())
	}
	if r.Step != step {
		return r, damaged(file, "it has the content of "+recordName(r.Step))
	}
	r.tail = tail
	return r, nil
}

// checksum goes on from the CRC-32C of the bytes before. The table is made at its first use.
func checksum(before uint32, data []byte) uint32 {
	return crc32.Update(before, crc32.MakeTable(crc32.Castagnoli), data)
}

// magic starts the first line of a sealed file, and the version follows it in every release.
const magic = "gosql checkpoint "

func firstLine(body []byte) []byte {
	return fmt.Appendf(nil, "%s%d %08x", magic, version, checksum(0, body))
}

// seal puts a line with the version and a checksum ahead of a file's body.
func seal(body []byte) []byte { return append(append(firstLine(body), '\n'), body...) }

func unseal(file storage.Path, content []byte) (body []byte, _ error) {
	line, body, _ := bytes.Cut(content, []byte("\n"))
	var found int
	if _, err := fmt.Sscanf(string(line), magic+"%d", &found); err == nil && found > version {
		return nil, types.Errorf("INVALID_LOG_VERSION.MAX_SUPPORTED_VERSION",
			"%s has version %d of the checkpoint format, and this release reads version %d; use a newer release",
			file, found, version)
	}
	if !bytes.Equal(line, firstLine(body)) {
		return nil, damaged(file, wrongChecksum)
	}
	return body, nil
}

const (
	wrongChecksum = "its checksum does not match"
	remedy        = "restore the checkpoint from a copy, or start over with a new checkpointLocation"
)

func damaged(file storage.Path, how string) error {
	return types.Errorf("CHECKPOINT_FILE_CHECKSUM_VERIFICATION_FAILED",
		"the checkpoint file %s is damaged: %s; %s", file, how, remedy)
}

func missing(folder storage.Path, what string) error {
	return types.Errorf("CANNOT_LOAD_STATE_STORE.CANNOT_READ_STREAMING_STATE_FILE",
		"the checkpoint %s has lost its file %s; %s", folder, what, remedy)
}
