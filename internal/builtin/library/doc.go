// Package library links in every family of built-in functions, so that importing
// it fills the registry of package builtin. It is not offered to users and may change.
package library
