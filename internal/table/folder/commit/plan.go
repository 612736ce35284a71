package commit

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

const planVersion = 2

// plan is the JSON that describes one commit on a remote storage. It never changes.
type plan struct {
	Version int `json:"version"`
	// Before is in force until the plan's file "done" is there, and After from then on.
	Before record `json:"before"`
	After  record `json:"after"`
	// Staged has a ticket for each new file, and one for "done".
	Staged []ticket `json:"staged"`
	// Marked means that the folder had a marker, which comes back if the change is undone.
	Marked bool `json:"marked"`

	id string // the end of its name
}

// ticket lets any process abort a staged file.
type ticket struct {
	Name string `json:"name"` // the one that it is going to have, below the folder
	ID   string `json:"id"`   // that of its upload, or its path below the folder
}

func (p *plan) name() string     { return planPrefix + p.id }
func (p *plan) doneName() string { return donePrefix + p.id }

func (p *plan) inForce(committed bool) *record {
	if committed {
		return &p.After
	}
	return &p.Before
}

// readPlan returns the plan that a listing has shown, or nil if it is gone.
func readPlan(ctx context.Context, folder storage.Path, entry storage.Info) (*plan, error) {
	path := folder.Join(entry.Name)
	data, err := path.ReadListed(ctx, entry)
	if errors.Is(err, storage.ErrChanged) { // That is how some storages say that it is gone.
		return nil, nil
	}
	if err != nil {
		return nil, storage.UnlessMissing(err)
	}
	p := &plan{id: strings.TrimPrefix(entry.Name, planPrefix)}
	if err := json.Unmarshal(data, p); err != nil {
		return nil, damaged(path, err)
	}
	if err := checkVersion(path, p.Version, planVersion); err != nil {
		return nil, err
	}
	names := slices.Concat(p.Before.names(), p.After.names())
	for _, staged := range p.Staged {
		if names = append(names, staged.Name); folder.HasFolders() {
			names = append(names, staged.ID)
		}
	}
	if err := checkNames(path, names); err != nil {
		return nil, err
	}
	return p, nil
}
