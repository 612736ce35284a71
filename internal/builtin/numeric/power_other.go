//go:build !amd64 || purego

package numeric

var lnDraft, log10Draft, expDraft draft = noDraft, noDraft, noDraft

func powerDraft(_, _, _ []float64) (done int) { return 0 }
