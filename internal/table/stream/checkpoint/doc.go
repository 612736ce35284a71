// Package checkpoint stores how far a streaming query has come, so that the next run goes on from there.
// It is not offered to users and may change. The format is described in docs/checkpoints.md.
//
// A checkpoint moves in steps: a run begins, a batch is planned, a batch is committed. Each step puts a record under
// the next number, and then deletes the one before. The record with the highest number is the whole checkpoint.
// It holds the latest changes to the state itself, and names the segment files that have the rest. So no older
// state is there to fall back on when a file is lost.
//
// # One run at a time
//
// A run holds a lock or, on a remote storage, a lease. A run that loses its lease may come back at any call, so:
//
//   - After each record that it puts, a run checks its lease. Only then does it delete anything, or let its query go on.
//     So a run that has been taken over puts at most one more record, and never acts on it.
//   - A new run lists the folder, checks its lease, and puts its first record two above the highest. That one
//     late record is then never the highest, even if its name has become free again.
package checkpoint
