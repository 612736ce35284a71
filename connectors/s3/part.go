package s3

import (
	"context"
	"crypto/rand"

	"github.com/gosql-engine/gosql/internal/storage"
)

// part is the bytes that wait until there are enough for a request. The earlier ones may have been spilled.
type part struct {
	size    int
	spilled []storage.Path
	recent  []byte
}

func (p *part) buffered() int64 { return int64(cap(p.recent)) }

// add doubles the room as needed, since most objects are small, but never past the most that the part can have.
func (p *part) add(data []byte, most int) {
	if needed := len(p.recent) + len(data); needed > cap(p.recent) {
		room := min(max(needed, 2*cap(p.recent)), len(p.recent)+most-p.size)
		p.recent = append(make([]byte, 0, room), p.recent...)
	}
	p.recent = append(p.recent, data...)
	p.size += len(data)
}

func (p *part) spill(ctx context.Context, to storage.Storage) error {
	if len(p.recent) == 0 {
		return nil
	}
	piece := storage.Path{Storage: to, Name: "/" + rand.Text()}
	if err := piece.WriteAll(ctx, p.recent, storage.Private); err != nil {
		return err
	}
	p.spilled, p.recent = append(p.spilled, piece), nil
	return nil
}

// take returns all the bytes, and leaves the part empty.
func (p *part) take(ctx context.Context) ([]byte, error) {
	taken := *p
	*p = part{}
	if taken.spilled == nil {
		return taken.recent, nil
	}
	all := make([]byte, 0, taken.size)
	for _, piece := range taken.spilled {
		data, err := piece.ReadAll(ctx)
		if err != nil {
			return nil, err
		}
		if err := piece.Delete(ctx); err != nil {
			return nil, err
		}
		all = append(all, data...)
	}
	return append(all, taken.recent...), nil
}
