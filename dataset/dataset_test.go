package dataset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/dataset"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
)

func TestAnUnfinishedTripleIsRefused(t *testing.T) {
	var d dataset.Dataset
	assert.ErrorContains(t, d.Add(rdf.Quad{Triple: rdf.Triple{Subject: rdf.IRI("x:s"), Predicate: rdf.IRI("x:p")}}), "lacks a term")
	assert.Zero(t, d.Default().Len())
	_, err := dataset.Of(rdfstream.Element{})
	assert.ErrorContains(t, err, "lacks a name")
	_, err = dataset.Of(rdfstream.Element{Name: rdf.IRI("x:g"), Graph: []rdf.Triple{{}}})
	assert.ErrorContains(t, err, "lacks a term")
}
