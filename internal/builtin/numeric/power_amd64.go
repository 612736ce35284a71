//go:build !purego

package numeric

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../tools/asmgen . -kernel power -out ../../builtin/numeric/power_amd64.s

// The drafts of the logarithms and of exp.
var lnDraft, log10Draft, expDraft = inBlocks(lnBlocks), inBlocks(log10Blocks), inBlocks(expBlocks)

// wholeBlocks returns how many of n values the vector instructions can take.
func wholeBlocks(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ 3
}

func inBlocks(blocks func(results, xs []float64)) draft {
	return func(results, xs []float64) (done int) {
		if done = wholeBlocks(len(results)); done > 0 {
			blocks(results[:done], xs[:done])
		}
		return done
	}
}

// powerDraft is a [draft] of x^y.
func powerDraft(results, xs, ys []float64) (done int) {
	var lows [512]float64
	done = wholeBlocks(len(results))
	for from := 0; from < done; from += len(lows) {
		to := min(from+len(lows), done)
		log2PairBlocks(results[from:to], lows[:], xs[from:to])
		raiseBlocks(results[from:to], results[from:to], lows[:], ys[from:to])
	}
	return done
}

//go:noescape
func lnBlocks(results, xs []float64)

//go:noescape
func log10Blocks(results, xs []float64)

//go:noescape
func expBlocks(results, xs []float64)

//go:noescape
func log2PairBlocks(highs, lows, xs []float64)

//go:noescape
func raiseBlocks(results, highs, lows, ys []float64)
