package cluster

import (
	"context"
	"errors"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/types"
)

// travels reports whether a setting is one that the server shares.
func travels(key string) bool { return key != "spark.master" && !strings.HasPrefix(key, "gosql.") }

// sendSettings sends what has changed here. On first contact it then reads the server's.
func (r *remote) sendSettings(ctx context.Context) error {
	current, set, reread := r.settings.Current(), map[string]bool{}, r.seen == nil
	for _, key := range current.Keys() {
		set[key] = true
		value, _ := current.Lookup(key)
		if old, ok := r.agreed[key]; ok && old == value || !travels(key) {
			continue
		}
		if err := r.sendSetting(ctx, key, value); err != nil {
			return err
		}
	}
	for key := range r.agreed {
		if set[key] {
			continue
		}
		if _, err := r.client.Config(ctx, &wire.ConfigOperation{Unset: &wire.Keys{Keys: []string{key}}}); err != nil && !isFixed(err) {
			return err
		}
		delete(r.agreed, key)
		delete(r.seen, key)
		reread = true
	}
	if reread {
		return r.readSettings(ctx)
	}
	return nil
}

func isFixed(err error) bool {
	failure, ok := errors.AsType[*types.Error](err)
	return ok && strings.HasPrefix(failure.Class, "CANNOT_MODIFY_")
}

func (r *remote) sendSetting(ctx context.Context, key, value string) error {
	_, err := r.client.Config(ctx, &wire.ConfigOperation{Set: &wire.Pairs{Pairs: []*wire.Pair{{Key: key, Value: &value}}}})
	initial, _ := r.settings.Initial().Lookup(key)
	switch {
	case isFixed(err) && value == initial: // As in Spark, only a builder's setting is passed over.
		r.logger.Warn("a setting is ignored, as the cluster's server fixed it when it started", "key", key)
	case err != nil:
		return err
	case r.seen != nil:
		r.seen[key] = value
	}
	r.agreed[key] = value
	return nil
}

// readSettings copies the server's changes, so that values are parsed and printed here as they are there.
func (r *remote) readSettings(ctx context.Context) error {
	all, err := r.client.Config(ctx, &wire.ConfigOperation{GetAll: &wire.Empty{}})
	if err != nil {
		return err
	}
	// The server lists only what was set, and this default is its machine's.
	zone, err := r.client.Config(ctx, &wire.ConfigOperation{Get: &wire.Keys{Keys: []string{conf.TimeZone.Name}}})
	if err != nil {
		return err
	}
	now := map[string]string{}
	for _, pair := range append(all.Pairs, zone.Pairs...) {
		if pair.Value != nil && travels(pair.Key) {
			now[pair.Key] = *pair.Value
		}
	}
	for key, value := range now {
		// A value that only Spark honours stays on the server.
		if old, ok := r.seen[key]; (!ok || old != value) && r.settings.Set(key, value) == nil {
			r.agreed[key] = value
		}
	}
	for key := range r.seen {
		if _, ok := now[key]; !ok {
			r.settings.Reset(key)
			delete(r.agreed, key)
		}
	}
	r.seen = now
	return nil
}
