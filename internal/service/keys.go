package service

import (
	"context"
	"crypto/sha256"
	"hash/crc32"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
)

// keys are a stream's latest idempotency keys. One is stored with its post, and carried from entry to
// entry until there are enough to write to a log of their own, which is all that a restart has to read.
type keys struct {
	side   side[int64, []stored.Key] // its heads count the keys
	bodies map[keyName][4]byte
	order  []keyName
	// Those are complete as of the place asOf in the stream. The log of keys has been read through loaded.
	asOf, loaded uint64
}

type keyName [12]byte

const (
	// keysKept is how many idempotency keys each stream remembers.
	keysKept    = 100_000
	keysCarried = 64
)

func keyOf(post Post) stored.Key {
	if post.Key == "" {
		return ""
	}
	name, body := sha256.Sum256([]byte(post.Key)), crc32.NewIEEE()
	for _, doc := range post.Documents {
		_, _ = body.Write(doc.Data) // a hash does not fail
	}
	return stored.Key(body.Sum(name[:len(keyName{})]))
}

func split(key stored.Key) (name keyName, body [4]byte) {
	copy(body[:], key[copy(name[:], key):])
	return name, body
}

func (k *keys) add(more []stored.Key) {
	for _, key := range more {
		if k.bodies == nil {
			k.bodies = map[keyName][4]byte{}
		}
		name, body := split(key)
		if _, known := k.bodies[name]; !known {
			k.bodies[name], k.order = body, append(k.order, name)
		}
	}
	for ; len(k.order) > keysKept; k.order = k.order[1:] {
		delete(k.bodies, k.order[0])
	}
}

// follow takes the keys of an entry that this worker has appended after a place.
func (k *keys) follow(after, seq uint64, added []stored.Key) {
	if k.asOf == after {
		k.asOf = seq
		k.add(added)
	}
}

// repeats reports whether a key has been seen, and says so in the receipt.
func (d *draft) repeats(key stored.Key, receipt *Receipt) (bool, error) {
	if key == "" {
		return false, nil
	}
	if err := d.loadKeys(); err != nil {
		return false, err
	}
	name, body := split(key)
	first, known := d.keys.bodies[name]
	if at := slices.IndexFunc(d.newKeys, func(other stored.Key) bool { return other[:len(name)] == key[:len(name)] }); at >= 0 {
		_, first = split(d.newKeys[at])
		known = true
	}
	if receipt.Repeated = known; known && first != body {
		receipt.Warnings = []*diag.Error{{Cause: "nothing was appended, since this Idempotency-Key came before with another body", Remedy: "give each new post a new key"}}
	}
	return known, nil
}

func (d *draft) keyLog(ctx context.Context) (*journal.Log[int64, []stored.Key], error) {
	return d.keys.side.open(ctx, d.stream.service.store, d.log.ID()+keysSuffix, stored.KeyLog)
}

// loadKeys learns those of the entries that this writer has not made.
func (d *draft) loadKeys() error {
	k, ctx := &d.keys, d.stream.service.store.Life()
	if k.asOf == d.seen || len(d.state.Keys) == 0 { // once there has been a key, an entry carries at least one
		k.asOf = d.seen
		return nil
	}
	if first, _ := split(d.state.Keys[0]); !k.has(first) && d.state.Moved { // or else none have moved to their log since
		log, err := d.keyLog(ctx)
		if err == nil {
			err = log.Refresh(ctx)
		}
		if err == nil {
			err = readOn(ctx, log, &k.loaded, func(e *journal.Entry[int64, []stored.Key]) { k.add(e.Body) })
		}
		if err != nil {
			return err
		}
	}
	k.add(d.state.Keys)
	k.asOf = d.seen
	return nil
}

func (k *keys) has(name keyName) bool {
	_, known := k.bodies[name]
	return known
}

// carryKeys adds a draft's keys to its state, after it has made room there.
func (d *draft) carryKeys() error {
	if len(d.newKeys) > 0 && len(d.state.Keys) >= keysCarried {
		if err := d.moveKeys(d.stream.service.store.Life()); err != nil {
			return err
		}
		d.state.Keys, d.state.Moved = nil, true
	}
	d.state.Keys = append(slices.Clip(d.state.Keys), d.newKeys...)
	return nil
}

func (d *draft) moveKeys(ctx context.Context) error {
	log, err := d.keyLog(ctx)
	if err == nil {
		err = log.Refresh(ctx)
	}
	if err != nil {
		return err
	}
	pen := log.Pen()
	entry, err := pen.Append(pen.Before.Head+int64(len(d.state.Keys)), d.state.Keys, false)
	if err != nil || entry.Seq%keysCarried != 0 {
		return err
	}
	log.Forget()
	return trim(ctx, log, func(l journal.Label[int64]) bool { return l.Head <= entry.Head-keysKept })
}
