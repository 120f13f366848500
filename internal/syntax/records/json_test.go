package records_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

func TestJSONLayouts(t *testing.T) {
	var examples []example
	for name, input := range map[string]string{
		"lines": "{\"a\":1}\n{\"a\":2}\n", "CRLF": "{\"a\":1}\r\n \r\n{\"a\":2}", "in a row": `{"a":1}{"a":2}`,
		"array": `[{"a":1},{"a":2}]`, "indented": "[\n  {\n    \"a\": 1\n  },\n  {\n    \"a\": 2\n  }\n]\n", "arrays": `[{"a":1}] [] [{"a":2}]`,
		"remarks": "# {\"a\":0}\n{\"a\":1}\n#\n{\"a\":2}\n# end", "appended": "{\"a\":1},\n\uFEFF{\"a\":2}", "sequence": "\x1e{\"a\":1}\n\x1e{\"a\":2}\n",
	} {
		examples = append(examples, example{name: name, input: input, rows: "a=1 / a=2"})
	}
	check(t, records.ReadJSON, examples)
}

func TestJSONKeysAndValues(t *testing.T) {
	check(t, records.ReadJSON, []example{
		{name: "nothing"},
		{name: "types", input: `{"i":-1,"d":1.50,"f":1.5e3,"b":true,"s":"12","u":"\u00e9\n","n":null,"e":""}`, rows: `i=-1 d=1.50 f=1.5e3 b=true s="12" u="é\n"`},
		{name: "dates", input: `{"a":"2026-01-02 03:04","b":"2026-01-02T03:04:05.60+0100","c":"2026-01-02","d":"13/01/2026","e":"2026-01-02 x"}`,
			rows: `a=<2026-01-02T03:04:00> b=<2026-01-02T03:04:05.60+01:00> c=<2026-01-02> d="13/01/2026" e="2026-01-02 x"`},
		{name: "no such day", input: `{"a": "2026-02-29"}`, rows: `a="2026-02-29"`, messages: says(`warn 1:7: "2026-02-29" in ?a is kept as text`)},
		{name: "keys", input: `{"a":{"b":{"c":1}},"d.e":2,"Speed (km/h)":3,"@id":4,"_id":5,"%":6,"gr\u00f6ße":7}`, rows: "a_b_c=1 d_e=2 Speed_km_h=3 id=4 _id=5 _=6 größe=7"},
		{name: "arrays", input: `{"p":[1,{"x":2},[3]],"q":[],"r":{}}`, rows: "p_0=1 p_1_x=2 p_2_0=3"},
		{name: "array, then object", input: `{"p":[1,2]} {"p":{"1":3}} {"p":[4]}`, rows: "p_0=1 p_1=2 / p_1=3 / p_0=4"},
		{name: "one path, two ways", input: `{"a":{"b":1}} {"a.b":2}`, rows: "a_b=1 / a_b=2"},
		{name: "clash", input: "{\"a\":{\"b\":1}}\n{\"a_b\":2}", rows: "a_b=1", messages: says(`2:8: "a.b" and "a_b" would both be the variable ?a_b; rename`)},
		{name: "twice", input: `{"a":1,"a":2}`, messages: says(`1:12: the key "a" is in this record twice`)},
		{name: "mixture", input: "{\"a\":1,\"b\":1}\n{\"a\":\"n/a\",\"b\":\"x\"}", named: "a", rows: `a=1 b=1 / a="n/a" b="x"`,
			messages: says(`warn 2:6: ?a has both numbers and text, such as "n/a"`)},
	})
}

func TestJSONFaults(t *testing.T) {
	check(t, records.ReadJSON, []example{
		{name: "column in characters", input: "{}\r\n{\"é\":NaN}", messages: says("2:6: this is not JSON: invalid character 'N' at start of value; write null")},
		{name: "cut line", input: "{\"a\":1,\n{\"a\":2}\n", messages: says("1:1: this record is cut short")},
		{name: "cut array", input: ` [{"a":1},`, rows: "a=1", messages: says("1:2: the input ends inside this array")},
		{name: "Latin-1", input: "{\"a\":\"\xe9x\"}", messages: says(`1:7: the byte \xE9 is not UTF-8`)},
		{name: "CSV", input: "a,b\n", messages: says(`1:1: "a,b" is not a JSON object; write each record as {"key": value, …} or, if this is CSV`)},
		{name: "skip lines", skip: true, input: "{\"a\":1,\n{\"a\":\n{\"a\":2}\n[INFO] up\n42\n{\"a\":x}\n{\"a\":3}\n{\"a\":\"b", rows: "a=2 / a=3", messages: says(
			`skip «{"a":1,» 1:1: this record is cut`, `skip «{"a":» 2:1: this record is cut`, "skip «[INFO] up» 4:1", "skip «42» 5:1",
			`skip «{"a":x}» 6:6: this is not JSON`, `skip «{"a":"b» 8:1: this record is cut`)},
		{name: "skip indented", skip: true, input: "[\n {\n  \"a\": x,\n  \"b\": [\n   {\"a\": 0}\n  ]\n },\n {\"a\": 1},\n {oops}\n]", rows: "a=1",
			messages: says("skip «{\n  \"a\": x", "skip «{oops}» 9:3")},
		{name: "skip items", skip: true, input: `[7,{"a":1,"a":1},{"a":2}]`, rows: "a=2", messages: says(`skip «7» 1:2: the item "7" is not an object`, `skip «{"a":1,"a":1}»`)},
		{name: "no safe place", skip: true, input: `[{"a":1},{"a":x},{"a":2}]`, rows: "a=1", messages: says("1:15: this is not JSON")},
		{name: "deep", input: strings.Repeat(`{"":`, 1002), messages: says("1:1: this record is nested deeper than the limit of 1000")},
	})
}

// A record that follows one like it is read without the decoder, and must come out the same.
func TestJSONDoesNotDependOnTheRecordBefore(t *testing.T) {
	const model = `{"a": -10.5e+3, "b":{"c":"é 2","d":[true,null]},"e":"2026-01-02 03:04:05"}`
	last := func(input string) (result string) {
		err := records.ReadJSON(strings.NewReader(input), records.Options{}, func(r row.Row) error {
			if r.Line == 2 {
				result += show(r)
			}
			return nil
		})
		if err != nil {
			result += err.(*diag.Error).Error() //nolint:errorlint // it is never wrapped
		}
		return result
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			at := rapid.IntRange(0, len(model)-1).Draw(t, "at")
			piece := rapid.SampledFrom(append(strings.Split("0-+.eE\",:{}[] \t\\tn", ""), "", "\xff", "\x00", `\n`)).Draw(t, "piece")
			changed := model[:at] + piece + model[at+rapid.IntRange(0, 1).Draw(t, "cut"):]
			if after := last(model + "\n" + changed); !strings.Contains(after, "would both be") {
				require.Equal(t, last("{}\n"+changed), after)
			}
		}
	})
}
