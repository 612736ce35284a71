package format

import "context"

// Guess is a Format that has read only the start of some files, where it would otherwise read all of them for their
// schema. Its scans look at the rest as they pass, and nothing that they give may be used before Settle has borne it out.
type Guess interface {
	Format
	// Settle returns the format as if it had been opened on the whole files, and whether each value that the scans have
	// read is as that format reads it. It reads the files that no scan has seen whole. The schemas may yet differ.
	Settle(ctx context.Context) (exact Format, same bool, err error)
	// Start returns the format for only the first rows of the table, which are among those that the guess was made from.
	// It refuses a column that later rows could give another meaning.
	Start() Format
	// WarnOfStart logs the warnings that the start of the files gives.
	WarnOfStart(ctx context.Context) error
}
