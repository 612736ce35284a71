// Asmgen writes the AVX2 kernels with avo. It is a module of its own, so that the
// library does not depend on avo; `go generate ./...` at the root runs it.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	name := flag.String("kernel", "", "marks, power, scan, select, snappy or spread")
	flag.Parse()
	kernel := map[string]func(){
		"marks": markBlocks, "power": powerBlocks, "scan": skipMismatches, "select": selections, "snappy": decodeSnappy, "spread": spreadBlocks,
	}[*name]
	if kernel == nil {
		log.Fatalf("there is no kernel named %q", *name)
	}
	build.ConstraintExpr("!purego")
	kernel()
	build.Generate()
}
