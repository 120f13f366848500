package rsp_test

import (
	"fmt"
	"log"
	"os"

	"github.com/rdfstream/rsp"
	"github.com/rdfstream/rsp/rdfstream"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	engine, err := rsp.Compile(`
		PREFIX sosa: <http://www.w3.org/ns/sosa/>
		SELECT (MAX(?celsius) AS ?max) FROM NAMED WINDOW <w> ON <readings> [RANGE PT1M STEP PT1M]
		WHERE { WINDOW <w> { ?obs sosa:hasSimpleResult ?celsius } }`,
		func(r rsp.Result) error {
			_, err := fmt.Println(r.Time, r.Rows[0][0].Value())
			return err
		}, nil)
	check(err)
	file, err := os.Open("examples/readings.trig")
	check(err)
	for element, err := range rdfstream.Read(file, rdfstream.ReadOptions{File: file.Name()}) {
		check(err)
		check(engine.Push("readings", element))
	}
	check(engine.Close())
	// Output:
	// 2026-03-02T09:01:00Z 22.5
	// 2026-03-02T09:02:00Z 31.5
	// 2026-03-02T09:03:00Z 29.0
}
