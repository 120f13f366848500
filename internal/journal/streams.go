package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/diag"
)

const (
	catalogName = "RSP"
	placesName  = "RSP-PLACES"
	formatKey   = "format"
	idKey       = "id"
)

// openStream returns a stream, which it may create with the store's number of replicas. If it may not, the error is [ErrGone].
func (s *Store) openStream(ctx context.Context, config jetstream.StreamConfig, create bool) (stream jetstream.Stream, err error) {
	err = s.persist(ctx, func(ctx context.Context) (err error) {
		stream, err = s.js.Stream(ctx, config.Name)
		return err
	})
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	} else if !create {
		return nil, ErrGone
	}
	if err := cmp.Or(s.room(0, 16), s.clearRemains(config.Name)); err != nil {
		return nil, err
	}
	config.Replicas = s.replicas
	err = s.persist(ctx, func(ctx context.Context) (err error) {
		if stream, err = s.createStream(ctx, config); codeOf(err) == codeNoPeers && time.Since(s.connected) < forming {
			return errBehind
		}
		return err
	})
	return stream, err
}

// createStream lets neither ctx nor [Store.Close] interrupt an embedded JetStream. One that is
// shut down meanwhile would keep the new stream open, in a directory that is no longer locked.
func (s *Store) createStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	if s.Shared() {
		return s.js.CreateStream(ctx, config)
	}
	s.creating.RLock()
	defer s.creating.RUnlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return s.js.CreateStream(ctx, config)
}

// OpenStream returns a stream for a use other than a log, with as many replicas as those have.
func (s *Store) OpenStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.JetStream, jetstream.Stream, error) {
	stream, err := s.openStream(ctx, config, true)
	return s.js, stream, err
}

// forming is how long the servers of a new cluster get to find each other. One may know of the others before the next does.
const forming = 20 * time.Second

// openCatalogs also settles the number of replicas, which is the catalog's.
func (s *Store) openCatalogs(ctx context.Context, o Options) (err error) {
	if err := s.checkServer(ctx); err != nil {
		return err
	}
	if _, err := s.openStream(ctx, jetstream.StreamConfig{Name: catalogName}, false); o.Existing && errors.Is(err, ErrGone) {
		return noStore(o.Dir)
	}
	replicas := o.Replicas
	s.replicas = cmp.Or(replicas, 3)
	if s.Catalog, err = s.openCatalog(ctx, catalogName, "rsp.catalog."); codeOf(err) == codeNotClustered && replicas == 0 {
		s.replicas = 1
		s.Catalog, err = s.openCatalog(ctx, catalogName, "rsp.catalog.")
	}
	if errors.Is(err, ErrNoPeers) || codeOf(err) == codeNotClustered {
		return &diag.Error{Cause: fmt.Sprintf("JetStream cannot keep %d replicas (%v)", s.replicas, err), Remedy: "start that many servers as one cluster, or give a smaller --replicas"}
	} else if err != nil {
		return err
	}
	if s.replicas = s.Catalog.stream.CachedInfo().Config.Replicas; replicas != 0 && replicas != s.replicas {
		return &diag.Error{Cause: fmt.Sprintf("the data in JetStream has %d replicas, and not %d", s.replicas, replicas), Remedy: "leave out --replicas, or move the data with rsp migrate"}
	}
	s.Places, err = s.openCatalog(ctx, placesName, "rsp.places.")
	return err
}

func noStore(dir string) error {
	return &diag.Error{File: dir, Cause: "rsp serve has stored nothing there", Remedy: "name the --dir that it was given, or the --nats with nats:// in front"}
}

// checkServer refuses one that lacks what a shared store needs.
func (s *Store) checkServer(ctx context.Context) error {
	var major, minor int
	version := s.conn.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major == 2 && minor < 12 {
		return &diag.Error{Cause: "the NATS server has version " + version, Remedy: "use 2.12 or later, which has atomic batches"}
	}
	if most := s.conn.MaxPayload(); most < largestMessage { // or else only the large writes would fail, and for ever
		return &diag.Error{Cause: fmt.Sprintf("the NATS server takes messages of at most %d bytes", most), Remedy: "raise its max_payload, and the account's, to the default of 1MB"}
	}
	ctx, cancel := context.WithTimeout(ctx, firstPatience)
	defer cancel()
	_, err := s.js.AccountInfo(ctx)
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return &diag.Error{Cause: "the NATS server has no JetStream for this account", Remedy: "start it with --jetstream, and set sync_interval: always"}
	} else if err != nil {
		s.log.Info("waiting for JetStream, which needs most of its servers", "error", err)
	}
	return nil
}

// identify checks the store's format, and finds its ID.
func (s *Store) identify(ctx context.Context) error {
	switch format, err := s.Catalog.establish(ctx, formatKey, formatLine); {
	case err != nil:
		return err
	case format == movingLine:
		return &diag.Error{Cause: "data is being moved to this store, or a move was cut short", Remedy: "let rsp migrate finish, or run it again"}
	case format != formatLine:
		return unknownFormat("the stream "+catalogName, format)
	}
	var err error
	s.ID, err = s.Catalog.establish(ctx, idKey, NewID())
	return err
}
