package storage

import "errors"

// Error is a failure of a [Remote] at some place.
type Error struct {
	Location string
	Err      error
}

func (e *Error) Error() string { return e.Location + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// CauseAt returns err for a message that names a location itself, so that the location is not named twice.
func CauseAt(location string, err error) error {
	if placed, ok := errors.AsType[*Error](err); ok && placed.Location == location && placed.Error() == err.Error() {
		return placed.Err
	}
	return err
}
