package main

import (
	"context"
	"fmt"
	"runtime/metrics"
	"strconv"
	"time"
)

// usage is how well a run kept gosql's workers busy.
type usage struct {
	wall   time.Duration
	short  time.Duration // the time in which fewer than all workers were busy
	serial time.Duration // the part of that in which one was, or none
	idle   time.Duration // and the part in which none was, as while a query is planned
	locked time.Duration // what all goroutines together waited for locks
	cpu    time.Duration
}

func (u usage) plus(v usage) usage {
	return usage{
		wall: u.wall + v.wall, short: u.short + v.short, serial: u.serial + v.serial, idle: u.idle + v.idle,
		locked: u.locked + v.locked, cpu: u.cpu + v.cpu,
	}
}

// lockWaits returns how long the process's goroutines have been blocked on mutexes, the runtime's included.
func lockWaits() time.Duration {
	samples := []metrics.Sample{{Name: "/sync/mutex/wait/total:seconds"}}
	metrics.Read(samples)
	return time.Duration(samples[0].Value.Float64() * float64(time.Second))
}

// usageOf runs a query on gosql alone, and returns the fastest run's usage.
func usageOf(ctx context.Context, c config, q query, ours *gosql) (best usage, err error) {
	scheduler := ours.engine.Runtime().Scheduler()
	for i := range c.repeats {
		before, locked := scheduler.Occupancy(), lockWaits()
		took, err := q.unchecked(ctx, c, ours)
		if err != nil {
			return best, fmt.Errorf("query %d: %w", q.number, err)
		}
		spans := scheduler.Occupancy()
		// under returns the time in which fewer than so many workers were busy.
		under := func(workers int) time.Duration {
			rest := took.wall
			for busy := workers; busy < len(spans); busy++ {
				rest -= spans[busy] - before[busy]
			}
			return rest
		}
		u := usage{took.wall, under(c.threads), under(2), under(1), lockWaits() - locked, took.cpu}
		if i == 0 || u.wall < best.wall {
			best = u
		}
	}
	return best, nil
}

// reportCores prints, for each query, the part of its time in which workers stood idle.
func reportCores(ctx context.Context, c config, queries []query, ours *gosql, r *report) error {
	const layout = "| %-5s | %8s | %8s | %12s | %11s | %5s | %12s |\n"
	row := func(name string, u usage) {
		share := func(part time.Duration) string { return fmt.Sprintf("%.1f%%", 100*part.Seconds()/u.wall.Seconds()) }
		r.printf(layout, name, milliseconds(u.wall), milliseconds(u.cpu), share(u.short), share(u.serial), share(u.idle),
			milliseconds(u.locked))
	}
	r.printf("%s at scale %g, %d threads, fastest of %d runs\n\n", c.suite.name, c.scale, c.threads, c.repeats)
	r.printf(layout, "query", "ms", "CPU ms", "not all busy", "one or none", "none", "lock wait ms")
	r.printf("|-------|---------:|---------:|-------------:|------------:|------:|-------------:|\n")
	var total usage
	for _, q := range queries {
		u, err := usageOf(ctx, c, q, ours)
		if err != nil {
			return err
		}
		row(strconv.Itoa(q.number), u)
		total = total.plus(u)
	}
	row("total", total)
	r.printf("\n")
	return r.err
}
