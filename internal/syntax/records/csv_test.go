package records_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/syntax/records"
)

func TestCSVDialects(t *testing.T) {
	const rows = `id="x" v=1.5 n=2 / id="y" n=3`
	var examples []example
	for name, input := range map[string]string{
		"clean":              "id,v,n\nx,1.5,2\ny,,3\n",
		"CRLF":               "id,v,n\r\nx,1.5,2\r\ny,,3",
		"CR":                 "id,v,n\rx,1.5,\"2\"\ry,,3\r",
		"semicolons":         "id;v;n\nx;1,5;2\ny;;3\n",
		"commas in headings": "id,;v,;n\nx,;1,5;2\ny;;3\n",
		"tabs":               "id\tv\tn\nx\t1,5\t2\n\"y\"\t\t3\n",
		"bars":               "id|v|n\nx|1.5|2\ny||3\n",
		"declared":           "sep=;\nid;v;n\nx;1,5;2\nsep=;\ny;;3\n",
		"empty rows":         "\n,,\nid,v,n\n\n , ,\nx,1.5,2\n\"\",\"\"\n \ny,,3\n,,\n",
		"spaces":             " id , v,n \nx , 1.5\u00A0, \"2\"\n y, ,3 \n",
		"spaces and quotes":  "\"id\" ,v,\"n\"\t\n \"x\" ,\"1.5\"\u00A0,\"2\" \r\ny,\"\" ,\"3\" ",
		"the same, in tabs":  "id\tv\tn\n \"x\" \t1.5\t\"2\" \ny\t\t \"3\"\n",
		"trailing":           "id,v,n,,\nx,1.5,2,,\ny,,3\n",
		"trailing in rows":   "id,v,n\nx,1.5,2,\ny,,3,\n",
		"quotes":             "\"id\";\"v\";\"n\"\r\n\"x\";\"1.5\";\"2\"\r\n\"y\";\"\";\"3\"",
		"appended":           "id,v,n\nx,1.5,2\n\uFEFFid,v,n\ny,,3\n",
		"remarks":            "\"# a, b\"\nid,v,n\n\"# c\"\nx,1.5,2\n\"# \"\"d\"\"\"\ny,,3\n",
	} {
		e := example{name: name, input: input, rows: rows}
		if name == "commas in headings" {
			e.rows = strings.Replace(rows, `"x"`, `"x,"`, 1)
		}
		examples = append(examples, e)
	}
	for name, title := range map[string]string{"title": "Report\n", "padded": "Report;;\n;;\n", "with a comma": "Report, final\n2026-01-01\n\n", "wide": "Report\nMade;2026-01-01\n"} {
		for _, named := range []string{"", "v"} {
			examples = append(examples, example{name: name, named: named, input: title + "id;v;n\nx;1,5;2\ny;;3\n", rows: rows, messages: says("warn 1:1: line ")})
		}
	}
	check(t, records.ReadCSV, examples)
}

func TestCSVSettingsAboveTheHeader(t *testing.T) {
	const input = "Station,Aarhus\nMade,2026-01-01\n\nid,v,n\nx,1,2\n"
	e := example{named: "v station", rows: `id="x" v=1 n=2`, messages: says(`warn 1:1: line 4 is taken as the header, so the lines from "Station,Aarhus"`)}
	e.check(t, records.ReadCSV, strings.NewReader(input))
}

func TestCSVTitleAsWideAsTheHeader(t *testing.T) {
	const rows, looks = `id="x" v=1`, "this row looks like a header, but is read as a record, since line 1"
	examples := []example{
		{name: "apart", input: "Weather, Aarhus\n\nid,v\nx,1\n", rows: rows, messages: says("warn 1:1: line 3 is taken")},
		{name: "padded", input: "Weather;;May\r\n;;\r\nid;v;n\r\nx;1;\r\n", rows: rows, messages: says("warn 1:1: line 3 is taken")},
		{name: "two lines", input: "Station;Aarhus;DK\nUnit;C;m\n\nid;v;n\nx;1;\n", rows: rows, messages: says("warn 1:1: line 4 is taken")},
		{name: "with a date", named: "v", input: "Station;Aarhus;DK\nMade;2026-01-01;Bo\nid;v;n\nx;1;\n", rows: rows, messages: says("warn 1:1: line 3 is taken")},
		{name: "wider", input: "Weather, Aarhus, May\n\nid,v\nx,1\n", rows: rows, messages: says("warn 1:1: line 3 is taken")},
		{name: "one column", input: "Report\n\nv\n1\n", rows: "v=1", messages: says("warn 1:1: line 3 is taken")},
		{name: "one named column", named: "v", input: "Report\nv\n1\n", rows: "v=1", messages: says("warn 1:1: line 2 is taken")},
		{name: "or units", input: "A,B\nid,v\nx,1\n", rows: `A="id" B="v" / A="x" B=1`, messages: says("warn 2:1: " + looks)},
		{name: "or a second table", input: "A,B\np,2\n\nid,v\nx,1\n", rows: `A="p" B=2 / A="id" B="v" / A="x" B=1`, messages: says("warn 4:1: " + looks)},
		{name: "or words", input: "A,B\n\nid,v\nx,y\n", rows: `A="id" B="v" / A="x" B="y"`, messages: says("warn 3:1: " + looks)},
		{name: "no title: named", named: "id", input: "id,v\n\ny,low\nx,1\n", rows: `id="y" v="low" / ` + rows},
		{name: "no title: missing value", input: "id,v\n\ny,n/a\nx,1\n", rows: `id="y" v="n/a" / ` + rows},
		{name: "no title: header twice", input: "id,v\nid,v\np,q\n", rows: `id="p" v="q"`},
		{name: "no title: words", input: "id,v,n\np,q,r\ns,t,u\n", rows: `id="p" v="q" n="r" / id="s" v="t" n="u"`},
	}
	for i := range examples {
		examples[i].stored = true
	}
	check(t, records.ReadCSV, examples)
}

func TestCSVLooksAheadForTheDecimalMark(t *testing.T) {
	const whole = " in ?v is read as a whole number"
	var examples []example
	for _, separator := range []string{"\t", ";", "|"} {
		for _, e := range []example{
			{name: "comma", input: "a/v\n/21,125\n\n\"x\ny\"/21,5\n", rows: `v=21.125 / a="x\ny" v=21.5`},
			{name: "point", input: "a/v\n/21,125\n/21.5\n", rows: "v=21125 / v=21.5", messages: says(`warn 2:2: "21,125"` + whole)},
			{name: "groups", input: "a/v\n/21,125\n/1,000,000\n", rows: "v=21125 / v=1000000", messages: says(`warn 2:2: "21,125"` + whole)},
			{name: "thousands by point", input: "a/v\n/21.125\n/21,5\n", rows: "v=21125 / v=21.5", messages: says(`warn 2:2: "21.125"` + whole)},
			{name: "another column", input: "v/a\n21,125/\n1/0,5\n", rows: "v=21.125 / v=1 a=0.5"},
			{name: "own column first", input: "a/v\n0.5/21,125\na/v\n/21,5\n", rows: "a=0.5 v=21.125 / v=21.5"},
		} {
			e.input, e.stored = strings.ReplaceAll(e.input, "/", separator), true
			examples = append(examples, e)
		}
	}
	check(t, records.ReadCSV, examples)
}

func TestCSVRefusesADecimalMarkThatIsTooFarAhead(t *testing.T) {
	input := "a\tv\nx\t21,125\n" + strings.Repeat(strings.Repeat("x", 1<<20)+"\t1\n", 9) + "x\t21,5\n"
	_, err := collect(records.ReadCSV, strings.NewReader(input), records.Options{Stored: true})
	assert.ErrorContains(t, err, "12:3: this number shows the decimal mark of ?v, but too late")
}

func TestCSVHeaders(t *testing.T) {
	check(t, records.ReadCSV, []example{
		{name: "nothing"},
		{name: "only a header", input: "a,b\n"},
		{name: "one column", input: "a\nx\n\"#1\"\ny\n", rows: `a="x" / a="#1" / a="y"`},
		{name: "headings", input: ",Speed (km/h),\"two\nlines\",?x,2026,b\n0,1,2,3,4,5\n", rows: "column_1=0 Speed_km_h=1 two_lines=2 x=3 2026=4 b=5"},
		{name: "case", input: "a,SPEED\n1,2\n", named: "a speed", rows: "a=1 speed=2", messages: says(`warn 1:3: the heading "SPEED" is read as ?speed`)},
		{name: "both cases", input: "v,V\n1,2\n", named: "v", rows: "v=1 V=2"},
		{name: "groups above", input: "Place,,Load\nid,v,n\nx,1,2\n", named: "v", rows: `id="x" v=1 n=2`, messages: says("warn 1:1: line 2 is taken")},
		{name: "reordered", input: "a,b\n1,2\nb,a\n3,4\n", rows: "a=1 b=2 / b=3 a=4"},
		{name: "widened", input: "a,b\n1,2\na,b,c\n3,4,5\n", rows: "a=1 b=2 / a=3 b=4 c=5", messages: says("warn 3:1: this row is taken as a new header")},
		{name: "widened from one", input: "a,\n1\na,b\n3,4\n", rows: "a=1 / a=3 b=4", messages: says("warn 3:1: this row is taken as a new header")},
		{name: "a long last row is none", input: "a,b\nx,y\np,q,r\n", rows: `a="x" b="y"`, messages: says("3:1: this row has 3 cells")},
		{name: "like a heading", input: "a,b\na,1\na,a\n", rows: `a="a" b=1 / a="a" b="a"`},
		{name: "clash", input: "a b,a-b\n1,2\n", messages: says(`1:5: "a b" and "a-b" would both be the variable ?a_b`)},
		{name: "none", input: "x,1,2\ny,3,4\n", messages: says("1:1: there is no header")},
		{name: "years", input: "id,2024,2025\na,1,2010\n", rows: `id="a" 2024=1 2025=2010`, messages: says("warn 1:1: this row is taken as the header, with its years")},
		{name: "years below too", input: "a,2024,2025\nb,2020,2021\n", messages: says("1:1: there is no header")},
		{name: "open quote", input: "a,\"b\n1,2\n", messages: says("1:1: a quoted cell of this row is not closed")},
		{name: "JSON", input: `{"a":1,"b":2}`, messages: says("1:1: this is JSON")},
		{name: "UTF-16", input: "a\x00,\x00b\x00", messages: says("1:1: the header has a zero byte")},
		{name: "Latin-1", input: "a,gr\xf6\n1,2\n", messages: says(`1:5: the byte \xF6 is not UTF-8`)},
	})
}

func TestCSVFaults(t *testing.T) {
	check(t, records.ReadCSV, []example{
		{name: "long", input: "a,b\n1,2,5\n3,4\n", messages: says("2:1: this row has 3 cells, but the header has 2; put quotes")},
		{name: "short", input: "a;b\r\n1;2\r\n3\r\n", rows: "a=1 b=2", messages: says("3:1: this row has 1 cell, but the header has 2; write a semicolon")},
		{name: "skip", skip: true, input: "a,b\n1\n\"x,2\n3,4\né,\xe9\n\"p\"q,5\n5\" disk,\"6\"\n\"two\r\nlines\",7\n5\" disk,8\n", rows: `a=3 b=4 / a="two\nlines" b=7 / a="5\" disk" b=8`, messages: says(
			"skip «1» 2:1", `skip «"x,2» 3:1: a quoted cell`, "skip «é,\xe9» 5:3: the byte", `skip «"p"q,5» 6:1: a quoted cell`, `skip «5" disk,"6"» 7:1: a cell of this row has a quote`)},
		{name: "place of a cell", input: "a,b\r\n\"x\r\né\",3/4/2026\r\n", rows: `a="x\né" b="3/4/2026"`, messages: says("warn 3:4: ")},
	})
}

func TestCSVCells(t *testing.T) {
	var examples []example
	for _, c := range [][3]string{
		{"007", "007"}, {"+.5", "+.5"}, {"1E3", "1E3"}, {"1.", `"1."`}, {"1e", `"1e"`}, {"-", `"-"`}, {"NaN", `"NaN"`}, {"−1,5e-3", "-1.5e-3"},
		{"0,125", "0.125"}, {"1234,567", "1234.567"}, {"1.234", "1.234"}, {"1,234", `"1,234"`, "is kept as text, since its comma"},
		{"1,234.5", "1234.5"}, {"-1.234,567", "-1234.567"}, {"1,234,567", "1234567"}, {"1 234,5", "1234.5"}, {"1'234", "1234"}, {"1\u202F234", "1234"},
		{"192.168.100.200", `"192.168.100.200"`}, {"555 123", `"555 123"`}, {"1,2,3", `"1,2,3"`}, {"1,234,56", `"1,234,56"`},
		{"TRUE", "true"}, {"False", "false"}, {"'=1+1", `"=1+1"`}, {"'12", `"12"`}, {"'tis", `"'tis"`},
		{"2026/1/2 3:04", "<2026-01-02T03:04:00>"}, {"2026-1-2", "<2026-01-02>"}, {"2026.1.2", `"2026.1.2"`}, {"02.01.2026 03:04:05,5", "<2026-01-02T03:04:05.5>"},
		{"13/01/2026", "<2026-01-13>"}, {"1/13/2026 12:05 AM", "<2026-01-13T00:05:00>"}, {"4-4-2026 1:00:00 pm UTC", "<2026-04-04T13:00:00Z>"},
		{"2 Jan 2026", "<2026-01-02>"}, {"September 2, 2026 10:00 -05", "<2026-09-02T10:00:00-05:00>"}, {"2026-01-02Z", "<2026-01-02Z>"}, {"1.2.26", `"1.2.26"`},
		{"03/04/2026", `"03/04/2026"`, "is kept as text, since either the day"}, {"13/1/26", `"13/1/26"`, "is kept as text, since as a date"},
		{"2026-01-02 25:00", `"2026-01-02 25:00"`, "is kept as text, since there is no such"},
	} {
		e := example{name: c[0], input: "a\tb\n" + c[0] + "\t\n", rows: "a=" + c[1]}
		if c[2] != "" {
			e.messages = says(`warn 2:1: "` + c[0] + `" in ?a ` + c[2])
		}
		examples = append(examples, e)
	}
	check(t, records.ReadCSV, append(examples,
		example{name: "comma known", input: "a;b\n1,5;\n1,234;\n2.345;\n", rows: "a=1.5 / a=1.234 / a=2345", messages: says(`warn 4:1: "2.345" in ?a is read as a whole number`)},
		example{name: "point known", input: "a,b\n1.5,\n\"1,234\",\n", rows: "a=1.5 / a=1234", messages: says(`warn 3:1: "1,234" in ?a is read as a whole number`)},
		example{name: "comma in another column", input: "a;b;c\n1,5;1.200;1,234\n", rows: "a=1.5 b=1200 c=1.234", messages: says(`warn 2:5: "1.200" in ?b is read as a whole number`)},
		example{name: "point in another column", input: "a,b\n1.5,\"1,200\"\n", rows: "a=1.5 b=1200", messages: says(`warn 2:5: "1,200" in ?b is read as a whole number`)},
		example{name: "a list shows nothing", input: "a,b\n\"1,5\",1.200\n", rows: "a=1.5 b=1.200", messages: says("warn 2:1: ")},
		example{name: "unknown", input: "a;b\n1,234;1.234\n2,345;\n", rows: "a=1.234 b=1.234 / a=2.345", messages: says("warn 2:1: ", "warn 2:7: ")},
		example{name: "list or number", input: "a,b\n\"1,5\",\n", rows: "a=1.5", messages: says(`warn 2:1: "1,5" in ?a is read as a number with decimals`)},
	))
}
