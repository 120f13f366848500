package conformance

import (
	"context"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/conformance/internal/resultset"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/rdf"
)

const qt = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#"

var sparqlFamily = map[string]procedure{
	mf + "PositiveSyntaxTest":   acceptsSPARQL,
	mf + "PositiveSyntaxTest11": acceptsSPARQL,
	mf + "NegativeSyntaxTest":   rejectsSPARQL,
	mf + "NegativeSyntaxTest11": rejectsSPARQL,
	mf + "QueryEvaluationTest":  evaluatesSPARQL,
	mf + "CSVResultFormatTest":  evaluatesSPARQL,
}

func acceptsSPARQL(_ context.Context, _ Runner, test node) error {
	action, err := test.read(mf + "action")
	if err != nil {
		return err
	}
	_, err = parseSPARQL(action)
	return err
}

func rejectsSPARQL(_ context.Context, _ Runner, test node) error {
	action, err := test.read(mf + "action")
	if err != nil {
		return err
	}
	_, err = parseSPARQL(action)
	return wantRefusal(action, err)
}

func parseSPARQL(s source) (*sparql.Program, error) {
	return sparql.Parse(s.file, string(s.text), s.base)
}

// evaluatesSPARQL holds both evaluators to the expected result.
func evaluatesSPARQL(_ context.Context, _ Runner, test node) error {
	action := test.get(mf + "action")
	text, err := action.read(qt + "query")
	if err != nil {
		return err
	}
	program, err := parseSPARQL(text)
	if err != nil {
		return err
	}
	if len(program.Statements) != 1 || len(program.Statements[0].Windows) > 0 {
		return fmt.Errorf("%s is not plain SPARQL; give this type of test one query, without windows", text.file)
	}
	query := program.Statements[0]
	data, err := readSPARQLData(action, query)
	if err != nil {
		return err
	}
	check, err := sparqlCheck(test, query)
	if err != nil {
		return err
	}
	if err := data.atOnce(program, check); err != nil {
		return fmt.Errorf("snapshot evaluator: %w", err)
	}
	if err := data.asChanges(program, check); err != nil {
		return fmt.Errorf("incremental evaluator: %w", err)
	}
	return nil
}

// sparqlRules says how far the answers to a query may vary.
func sparqlRules(test node, query *sparql.Query) resultset.Rules {
	keys := plan.ModifiersOf(query.Body).Keys
	rules := resultset.Rules{
		Ordered:  len(keys) > 0,
		Reduced:  test.get(mf+"resultCardinality").term == rdf.IRI(mf+"LaxCardinality"),
		Computed: computedVars(query.Body),
	}
	for _, key := range keys {
		variable, ok := key.Expr.(*sparql.Variable)
		if !ok || !slices.Contains(query.Vars, variable.Name) {
			rules.SortedBy = nil // the answer does not show which solutions tie
			break
		}
		rules.SortedBy = append(rules.SortedBy, variable.Name)
	}
	return rules
}

// computedVars returns the variables that get their values from a call or an aggregate.
func computedVars(op sparql.Op) (names []string) {
	for _, in := range sparql.Inputs(op) {
		names = append(names, computedVars(in)...)
	}
	switch op := op.(type) {
	case *sparql.Group:
		for _, aggregate := range op.Aggregates {
			names = append(names, aggregate.Var)
		}
	case *sparql.Extend:
		_, isCall := op.Expr.(*sparql.Call)
		if copied, ok := op.Expr.(*sparql.Variable); isCall || ok && slices.Contains(names, copied.Name) {
			names = append(names, op.Var)
		}
	}
	return names
}
