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
	log    *journal.Log[int64, []stored.Key] // nil until it is needed; its heads count the keys
	bodies map[keyName][4]byte
	order  []keyName
}

type keyName [12]byte

const (
	// KeysKept is how many idempotency keys each stream remembers.
	KeysKept    = 100_000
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
	for ; len(k.order) > KeysKept; k.order = k.order[1:] {
		delete(k.bodies, k.order[0])
	}
}

// repeats reports whether a key has been seen, and says so in the receipt.
func (st *stream) repeats(d *draft, key stored.Key, receipt *Receipt) bool {
	if key == "" {
		return false
	}
	name, body := split(key)
	first, known := st.keys.bodies[name]
	if at := slices.IndexFunc(d.keys, func(other stored.Key) bool { return other[:len(name)] == key[:len(name)] }); at >= 0 {
		_, first = split(d.keys[at])
		known = true
	}
	if receipt.Repeated = known; known && first != body {
		receipt.Warnings = []*diag.Error{{Cause: "nothing was appended, since this Idempotency-Key came before with another body", Remedy: "give each new post a new key"}}
	}
	return known
}

func (st *stream) openKeys(ctx context.Context) (err error) {
	if st.keys.log == nil {
		st.keys.log, err = journal.OpenLog(ctx, st.service.store, st.log.ID()+keysSuffix, stored.KeyLog)
	}
	return err
}

func (st *stream) loadKeys(ctx context.Context) error {
	if len(st.state.Keys) == 0 { // once there has been a key, an entry carries at least one
		return nil
	}
	if err := st.openKeys(ctx); err != nil {
		return err
	}
	err := each(ctx, st.keys.log, st.keys.log.Floor(), st.keys.log.Last(), func(e *journal.Entry[int64, []stored.Key]) error {
		st.keys.add(e.Body)
		return nil
	})
	st.keys.add(st.state.Keys)
	return err
}

// carryKeys adds a draft's keys to its state, after it has made room there.
func (st *stream) carryKeys(d *draft) error {
	if len(d.keys) > 0 && len(d.state.Keys) >= keysCarried {
		ctx := st.service.store.Life()
		if err := st.openKeys(ctx); err != nil {
			return err
		}
		log := st.keys.log
		entry, err := log.Append(log.Latest().Head+int64(len(d.state.Keys)), d.state.Keys, false)
		if err != nil {
			return err
		}
		if d.state.Keys = nil; entry.Seq%keysCarried == 0 {
			log.Forget()
			if err := trim(ctx, log, func(l journal.Label[int64]) bool { return l.Head <= entry.Head-KeysKept }); err != nil {
				return err
			}
		}
	}
	d.state.Keys = append(slices.Clip(d.state.Keys), d.keys...)
	return nil
}
