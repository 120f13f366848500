package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/diag"
)

// A Catalog maps keys of letters, digits and dots to values of under 900 KB.
type Catalog struct {
	store  *Store
	bucket jetstream.KeyValue
}

const (
	bucketName = "RSP"
	formatKey  = "format"
)

func (s *Store) openCatalog(ctx context.Context) error {
	bucket, err := s.js.KeyValue(ctx, bucketName)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		if err := s.clearRemains("KV_" + bucketName); err != nil {
			return err
		}
		bucket, err = s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucketName})
	}
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return &diag.Error{Cause: "the NATS server has no JetStream for this account", Remedy: "start it with --jetstream, and set sync_interval: always"}
	}
	if err != nil {
		return translate(err)
	}
	s.Catalog = Catalog{s, bucket}
	format, err := s.establish(ctx, formatKey, formatLine)
	if err == nil && format != formatLine {
		return unknownFormat("the bucket "+bucketName, format)
	}
	if err == nil {
		s.ID, err = s.establish(ctx, "id", NewID())
	}
	return err
}

// establish returns a key's value, which it sets if there is none.
func (c Catalog) establish(ctx context.Context, key, initial string) (string, error) {
	switch entry, err := c.bucket.Get(ctx, key); {
	case errors.Is(err, jetstream.ErrKeyNotFound):
		return initial, c.Put(key, []byte(initial))
	case err != nil:
		return "", err
	default:
		return string(entry.Value()), nil
	}
}

// NewID returns one for a log, which no other has.
func NewID() string { return rand.Text()[:12] }

// Put sets a key's value.
func (c Catalog) Put(key string, value []byte) error {
	if err := c.store.room(len(value), 16); err != nil {
		return err
	}
	return c.store.persist(c.store.life, func(ctx context.Context) error {
		_, err := c.bucket.Put(ctx, key, value)
		return err
	})
}

// Remove takes a key away.
func (c Catalog) Remove(key string) error {
	return c.store.persist(c.store.life, func(ctx context.Context) error { return c.bucket.Delete(ctx, key) })
}

// List returns the values of the keys that start with a word and a dot, by the rest of each key.
func (c Catalog) List(ctx context.Context, word string) (map[string][]byte, error) {
	watcher, err := c.bucket.Watch(ctx, word+".*", jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	defer func() { _ = watcher.Stop() }() // the server drops it in any case
	values := map[string][]byte{}
	for entry := range watcher.Updates() {
		if entry == nil { // which marks the end of what is stored
			return values, nil
		}
		values[strings.TrimPrefix(entry.Key(), word+".")] = entry.Value()
	}
	return nil, errors.Join(errors.New("the catalog could not be read to its end"), ctx.Err())
}
