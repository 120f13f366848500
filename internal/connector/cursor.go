package connector

import (
	"encoding/json"
	"log/slog"
)

const cursorVersion = 1

// A cursor is a place in a source. It is stored, so its JSON may only gain members.
type cursor struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	// Of is the topic, subject or path that was read.
	Of string `json:"of"`
	// ID is a Kafka topic's, a JetStream stream's name, or the last event's ID.
	ID string `json:"id,omitempty"`
	// Offsets has the next for each partition.
	Offsets []int64 `json:"offsets,omitempty"`
	// Sequence and Time, in nanoseconds since 1970, are those of the last message of a JetStream stream.
	Sequence uint64 `json:"sequence,omitempty"`
	Time     int64  `json:"time,omitempty"`
}

// encode returns nil for the zero cursor.
func (c *cursor) encode() []byte {
	if c.Kind == "" {
		return nil
	}
	text, _ := json.Marshal(c) // it has only strings and integers
	return text
}

// announce passes on a place that the clock has chosen.
func (t *target) announce(c cursor) {
	if t.placed != nil {
		t.placed(c.encode())
	}
}

// resume returns the stored cursor if it is for this source, and else one with no place.
func (t *target) resume(kind string, stored []byte) (cursor, error) {
	var c cursor
	fresh := cursor{Version: cursorVersion, Kind: kind, Of: t.topic}
	switch {
	case len(stored) == 0:
		return fresh, nil
	case json.Unmarshal(stored, &c) != nil || c.Version != cursorVersion:
		return c, refusal("the stored place in this source has a format that this version of rsp does not know", "use the version that wrote it")
	case c.Kind != kind || c.Of != t.topic:
		t.report(slog.LevelWarn, "the stored place is one in %s %q, so this source starts afresh", c.Kind, c.Of)
		return fresh, nil
	}
	return c, nil
}
