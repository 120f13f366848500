package plan

import (
	"cmp"
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Check refuses what rsp parses but does not evaluate.
func (q Query) Check() error {
	var err error
	walkOps(q.Body, func(op sparql.Op) {
		if _, ok := op.(*sparql.Service); ok && err == nil {
			err = &diag.Error{
				File: q.File, Pos: op.Position(),
				Cause:  "SERVICE is not supported, since a remote answer would make results depend on when they are computed",
				Remedy: "save the remote data to a file, load it with --data, and match it directly",
			}
		}
	})
	return cmp.Or(err, q.checkCopies(q.Body, 1))
}

// maxCopies bounds how often a pattern is planned because of the WINDOW ?w that enclose it.
const maxCopies = 1024

func (q Query) checkCopies(op sparql.Op, copies int) error {
	if window, ok := op.(*sparql.InWindow); ok {
		if copies *= len(q.Sources(window.Name)); copies > max(maxCopies, len(q.Windows)) {
			return &diag.Error{
				File: q.File, Pos: op.Position(),
				Cause:  fmt.Sprintf("this WINDOW and those around it range over more than %d combinations of windows", maxCopies),
				Remedy: "name the windows, or write the WINDOW patterns side by side",
			}
		}
	}
	for _, in := range operands(op) {
		if err := q.checkCopies(in, copies); err != nil {
			return err
		}
	}
	return nil
}
