package connector

import (
	"context"
	"io"
	"net/http"

	"github.com/coder/websocket"

	"github.com/rdfstream/rsp/internal/limit"
)

func openWebSocket(ctx context.Context, t *target, _ SourceOptions) (Source, error) {
	p, client := newPump(t), t.httpClient(patience)
	return p.start(ctx, func(ctx context.Context) (link, error) {
		defer client.CloseIdleConnections()
		conn, response, err := websocket.Dial(ctx, t.address, &websocket.DialOptions{HTTPClient: client, HTTPHeader: t.httpHeader()})
		if err != nil && response != nil && response.StatusCode != http.StatusSwitchingProtocols {
			return nil, statusError(response)
		} else if err != nil {
			return nil, err
		}
		conn.SetReadLimit(-1) // its own limit would close the connection
		return &socketLink{p, conn}, nil
	})
}

type socketLink struct {
	*pump
	conn *websocket.Conn
}

func (l *socketLink) close() { _ = l.conn.CloseNow() } // nothing was written

func (l *socketLink) drain(ctx context.Context) error {
	for {
		payload, err := l.read(ctx)
		if err == nil && l.fits(len(payload), "") {
			err = l.put(ctx, Message{Topic: l.topic, Payload: payload}, cursor{}, nil)
		}
		status := websocket.CloseStatus(err) // a closing handshake need not give one
		if (status == websocket.StatusNormalClosure || status == websocket.StatusNoStatusRcvd) && l.options["until"] != "never" {
			return io.EOF
		} else if err != nil {
			return broken(err)
		}
	}
}

// read returns a message, or enough of it to show that it is too long.
func (l *socketLink) read(ctx context.Context) ([]byte, error) {
	_, message, err := l.conn.Reader(ctx)
	if err != nil {
		return nil, err
	}
	payload, err := io.ReadAll(io.LimitReader(message, int64(limit.Record.Max)+1))
	if err == nil && len(payload) > limit.Record.Max {
		_, err = io.Copy(io.Discard, message)
	}
	return payload, err
}
