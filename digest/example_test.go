package digest_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/digest"
	"github.com/rdfstream/rsp/rdfstream"
)

func ExampleCompare() {
	const first = `PREFIX : <http://example.org/> PREFIX prov: <http://www.w3.org/ns/prov#>
		PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
		:g1 prov:generatedAtTime "2026-03-01T00:00:00Z"^^xsd:dateTime . :g1 { [] :celsius 21 }`
	read := func(text string) digest.Side {
		return digest.Of(rdfstream.Read(strings.NewReader(text), rdfstream.ReadOptions{}))
	}
	gateway, archive := read(first+`:g2 prov:generatedAtTime "2026-03-02T00:00:00Z"^^xsd:dateTime . :g2 { [] :celsius 22 }`), read(first)

	report, err := digest.Compare(context.Background(), gateway, archive, nil)
	if err != nil {
		panic(err)
	}
	for _, d := range report.Differences {
		fmt.Println(d.Kind, d.Name, d.Time)
	}
	// Output: only-left <http://example.org/g2> 2026-03-02T00:00:00Z
}
