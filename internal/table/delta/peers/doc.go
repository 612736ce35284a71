// Package peers holds the tests that set gosql beside other engines on Delta tables. Each is skipped unless the environment
// names its peer. It is not offered to users and may change.
package peers
