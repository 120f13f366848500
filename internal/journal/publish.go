package journal

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// A mark is in the header of each message. It names the writer, and the place of the last entry before it.
type mark struct {
	writer string
	after  uint64
}

const markHeader = "Rsp"

func markOf(m *jetstream.RawStreamMsg) mark {
	writer, digits, _ := strings.Cut(m.Header.Get(markHeader), " ")
	after, _ := strconv.ParseUint(digits, 10, 64) // one that has been moved has none
	return mark{writer, after}
}

// publish writes the messages that follow a sequence, all or none, and exactly once however often they have to be sent.
// It gives up once gone, unless that is nil, reports true. After any other error but [ErrUncertain], nothing has been written
// or else the store has ended.
func (s *Store) publish(to jetstream.Stream, batch []*nats.Msg, by mark, after uint64, gone func() bool) error {
	for _, m := range batch {
		m.Header = nats.Header{markHeader: {by.writer + " " + strconv.FormatUint(by.after, 10)}}
	}
	batch[0].Header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(after, 10))
	attempts := 0
	return s.persist(s.life, func(ctx context.Context) (err error) {
		if gone != nil && gone() {
			return ErrGone
		}
		if attempts++; len(batch) == 1 {
			_, err = s.js.PublishMsg(ctx, batch[0])
		} else {
			_, err = jetstreamext.PublishMsgBatch(ctx, s.js, batch, jetstreamext.BatchFlowControl{})
		}
		switch {
		case !overtaken(err):
			return err
		case attempts == 1:
			return ErrOvertaken
		default:
			return s.outcome(ctx, to, by.writer, after)
		}
	})
}

func overtaken(err error) bool {
	code := codeOf(err)
	return code == jetstream.JSErrCodeStreamWrongLastSequence || code == jetstream.JSErrCodeStreamWrongLastSequenceConstant
}

// outcome finds out whether the message after a sequence is from an earlier attempt, whose answer was lost.
func (s *Store) outcome(ctx context.Context, in jetstream.Stream, writer string, after uint64) error {
	switch there, err := in.GetMsg(ctx, after+1); {
	case err == nil && markOf(there).writer == writer:
		return nil
	case err == nil:
		return ErrOvertaken
	case !errors.Is(err, jetstream.ErrMsgNotFound):
		return err
	}
	config := in.CachedInfo().Config
	switch state, err := s.stateOf(ctx, config.Name); {
	case err != nil:
		return err
	case state.LastSeq < after:
		return ErrOvertaken
	case state.LastSeq == after, config.AllowDirect && state.FirstSeq <= after+1: // it is on its way to the replicas
		return errBehind
	default:
		return ErrUncertain
	}
}

// stateOf asks a stream's leader.
func (s *Store) stateOf(ctx context.Context, name string) (jetstream.StreamState, error) {
	stream, err := s.js.Stream(ctx, name)
	if err != nil {
		return jetstream.StreamState{}, err
	}
	return stream.CachedInfo().State, nil
}

// disown ends the store, since a log is not what it must be.
func (s *Store) disown(name string) error {
	s.fail(fmt.Errorf("the log %s is not as this server left it: another has written to it, or JetStream has lost writes", name))
	return context.Cause(s.life)
}
