package server_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

func (r *rig) lines(path string) []string { return servertest.Lines(r.Do("GET "+path, "")) }

// names returns those of the elements in lines of JSON-LD.
func names(lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, regexp.MustCompile(`"@id":"(?:http://example.org/)?([^"]*)"`).FindStringSubmatch(line)[1])
	}
	return all
}

func TestRowsOfAnArrow(t *testing.T) {
	r := startTwins(t)
	r.register()
	r.post(0, 6)
	for _, query := range []string{"pipeline", "whole-pipeline"} {
		const filter = "/rows?at=2:41"
		assert.Equal(t, []string{"#0 @2 o2,2,s2", "#0 @3 o3,3,s3"}, brief(t, r.lines("/queries/"+query+filter+"&follow=false&limit=2")), query)
		r.refused(404, "no output 1 at 2:41", "GET /queries/"+query+filter+"&output=1", "")
		r.refused(404, "no output 0 at 9:9", "GET /queries/"+query+"/rows?at=9:9&follow=false", "")
		r.refused(400, "LINE:COLUMN", "GET /queries/"+query+"/rows?at=2:41x", "")
		r.Results(query)
	}
	watching := map[string]*bufio.Scanner{}
	for _, path := range []string{"pipeline/rows?at=2:41", "whole-pipeline/rows?at=2:41", "pipeline/rows?at=3:6", "rooms/rows?at=2:1"} {
		response, err := r.Open("GET /queries/"+path, "")
		require.NoError(t, err)
		defer func() { assert.NoError(t, response.Body.Close()) }()
		defer time.AfterFunc(time.Minute, func() { _ = response.Body.Close() }).Stop() // so that a missing row fails, and does not hang
		watching[path] = bufio.NewScanner(response.Body)
	}
	r.post(6, 13)
	take := func(path string, count int) (lines []string) {
		for range count {
			require.True(t, watching[path].Scan(), path)
			lines = append(lines, watching[path].Text())
		}
		return brief(t, lines)
	}
	passed := []string{"#0 @5 o5,5,s5", "#0 @6 o6,6,s6", "#0 @7 o7,7,s0", "#0 @8 o8,8,s1", "#0 @9 o9,9,s2", "#0 @10 o10,10,s3"}
	assert.Equal(t, passed, take("whole-pipeline/rows?at=2:41", 6))
	assert.ElementsMatch(t, passed, take("pipeline/rows?at=2:41", 6))
	assert.Equal(t, []string{"#0 @10 11"}, take("pipeline/rows?at=3:6", 1))
	assert.Equal(t, []string{"#0 @5 attic,3 hall,3", "#0 @10 attic,3 hall,20"}, take("rooms/rows?at=2:1", 2))
	r.agree(3)

	r.Do("PUT /queries/rooms", sum("[RANGE 10s STEP 10s]"))
	assert.False(t, watching["rooms/rows?at=2:1"].Scan(), "its places are no longer those of the text")
}

func TestElementsOfAWindow(t *testing.T) {
	r := startTwins(t)
	r.register()
	r.post(0, 33)
	r.agree(3)
	for _, twin := range []string{"", "whole-"} {
		assert.Equal(t, []string{"g27", "g28", "g29"}, names(r.lines("/queries/"+twin+"chain/window?at=2:54&limit=3")))
		own := r.lines("/queries/" + twin + "chain/window?at=3:37")
		require.Len(t, own, 2)
		assert.Contains(t, own[0], `{"time":"`+at(20))
		assert.Contains(t, own[1], `{"time":"`+at(30))
		r.refused(404, "declares no window at 1:1", "GET /queries/"+twin+"chain/window?at=1:1", "")
	}
}

func TestDepthsOfAJoinsInputs(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", "FROM a |> JOIN b SIZE 5")
	for stream, records := range map[string]string{"a": `{"t": 1}`, "b": `{"t": 2}` + "\n" + `{"t": 3}` + "\n" + `{"t": 4}`} {
		r.Do("PUT /streams/"+stream, `{"timestamp": "?t"}`)
		r.Do("POST /streams/"+stream, records)
	}
	r.Results("q")
	status := r.Object("/queries/q")
	assert.Equal(t, []any{0.0, 3.0}, status["boxes"].([]any)[0].(map[string]any)["queued"])
	assert.Equal(t, "[map[column:1 line:1 output:0 rows:1] map[column:11 line:1 output:0 rows:0]]", fmt.Sprint(status["arrows"]))
}

func TestTheNewestOfAStream(t *testing.T) {
	r := start(t)
	r.Do("PUT /streams/s", `{"on_late": "drop"}`)
	r.Do("POST /streams/s", elements(4, 5))
	r.Do("POST /streams/s", elements(1, 2))
	r.Do("POST /streams/s", elements(3, 6, 7))
	assert.Equal(t, []string{"g5", "g6", "g7"}, names(r.lines("/streams/s/latest?limit=3")))
	assert.Equal(t, []string{`{"time":"` + at(7) + `"}`}, r.lines("/streams/s/latest?limit=1&content=false"))
	assert.Equal(t, r.lines("/streams/s/rejects")[1:], r.lines("/streams/s/rejects?limit=2"))
	assert.Len(t, r.lines("/streams/s/rejects?limit=9"), 3)
	r.refused(400, "limit of 10000", "GET /streams/s/latest?limit=10001", "")

	r.Do("PUT /queries/q", prologue+"FROM <s> MATCH { ?o :v ?v } |> MAP ?v |> INTO made")
	r.Results("q")
	assert.Equal(t, []string{"#0 @6 6", "#0 @7 7"}, brief(t, r.lines("/streams/made/latest?limit=2")))
}

type parsed struct {
	Tokens [][3]any
	Error  *struct {
		Cause      string
		Start, End int
	}
	Network *struct {
		Nodes []struct {
			Kind    string
			Fields  map[string]string
			Inputs  []struct{ Node, Output int }
			Outputs []struct {
				Stream    string
				Variables []string
			}
		}
	}
}

func TestParse(t *testing.T) {
	r := start(t)
	parse := func(text string) (p parsed, marked string) {
		require.NoError(t, json.Unmarshal([]byte(r.Do("POST /parse", text)), &p))
		if p.Error != nil {
			marked = string(utf16.Decode(utf16.Encode([]rune(text))[p.Error.Start:p.Error.End]))
		}
		return p, marked
	}
	p, _ := parse("FROM a |> MAP (1 AS ?x) |> INTO b |> FILTER (?x > 0) INTO c ELSE INTO d ; FROM d |> JOIN b SIZE 5s RIGHT ASSUMING ORDER(SLACK 2)")
	require.Nil(t, p.Error)
	assert.Equal(t, "[{map map[columns:(1 AS ?x)] [{3 0}] [{b [x]}]} {split map[condition1:?x > 0 else:ELSE] [{0 0}] [{c [x]} {d [x]}]} "+
		"{join map[right_slack:2 size:5s] [{1 1} {0 0}] [{ [x]}]} {stream map[] [] [{a []}]}]", fmt.Sprint(p.Network.Nodes))

	p, marked := parse("FROM a # 😀\r\n|> MAP ('😀' AS ?x) |> FILTER (?y)")
	assert.Equal(t, "?y", marked)
	assert.Len(t, p.Network.Nodes, 3, "a program that is only wrong in its meaning can be drawn")

	p, marked = parse("FROM a |> FILTER (\"open\nAVG(10s")
	assert.Equal(t, `"open`, marked)
	assert.Nil(t, p.Network)
	var kinds []string
	for token := range slices.Values(p.Tokens) {
		kinds = append(kinds, token[2].(string))
	}
	assert.Equal(t, "keyword keyword mark keyword mark stray function mark number", strings.Join(kinds, " "))

	p, _ = parse("PREFIX : <urn:x> # and no more")
	assert.Empty(t, p.Network.Nodes)
	assert.NotNil(t, p.Error)
}
