// Command rsp runs continuous SPARQL queries over RDF streams. See rsp --help.
package main

import (
	"os"
	_ "time/tzdata" // --timezone works on a machine without a zone database

	"github.com/rdfstream/rsp/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
