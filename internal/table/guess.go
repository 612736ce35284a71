package table

import (
	"context"
	"errors"
)

// Guess stands for a table of files whose columns have been taken from their start. It is safe for many goroutines.
type Guess interface {
	// Table has the guessed columns. Nothing that is read from it may be used before Settle has borne it out.
	Table() Table
	// Start has the same columns, and only some of the first rows, which those columns are known to fit.
	Start() Table
	// WarnOfStart logs the warnings that the start of the files gives.
	WarnOfStart(ctx context.Context) error
	// Settle returns the table as the whole files make it, and whether Table is just like that. It costs
	// nothing once Table has been scanned to the end. Later calls give the same outcome.
	Settle(ctx context.Context) (exact Table, held bool, err error)
}

// ErrStaleGuess is the failure to read from a [Guess] whose files have changed.
var ErrStaleGuess = errors.New("the files have changed since their columns were guessed")
