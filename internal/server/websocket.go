package server

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"github.com/rdfstream/rsp/internal/service"
)

// isHandshake checks what [websocket.Accept] would refuse in plain text.
func isHandshake(r *http.Request) bool {
	keys := r.Header.Values("Sec-WebSocket-Key")
	key, err := base64.StdEncoding.DecodeString(r.Header.Get("Sec-WebSocket-Key"))
	options := strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(r.Header.Values("Connection"), ",")), ",", " "))
	return r.Method == http.MethodGet && r.ProtoAtLeast(1, 1) && slices.Contains(options, "upgrade") &&
		r.Header.Get("Sec-WebSocket-Version") == "13" && len(keys) == 1 && err == nil && len(key) == 16
}

func overSocket(ctx context.Context, w http.ResponseWriter, r *http.Request, sub *service.Subscription) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // it has answered
	}
	// The socket outlives ctx, so that it can say why it closes.
	open, cancel := context.WithCancel(conn.CloseRead(context.WithoutCancel(ctx)))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close(websocket.StatusGoingAway, "the server is stopping") })()
	status, why := websocket.StatusNormalClosure, ""
	if err := follow(open, sub, socketChannel{conn}); err != nil {
		status, why = websocket.StatusTryAgainLater, "connect again with ?after="
	}
	_ = conn.Close(status, why) // the client may have gone
}

type socketChannel struct{ *websocket.Conn }

func (c socketChannel) send(ctx context.Context, results []service.Result) (err error) {
	for i := 0; i < len(results) && err == nil; i++ {
		patient, cancel := context.WithTimeout(ctx, patience)
		err = c.Write(patient, websocket.MessageText, bytes.TrimSuffix(results[i].Line, []byte("\n")))
		cancel()
	}
	return err
}

func (socketChannel) flush() error { return nil }

// ping does not wait for the answer, which a client gives only while it reads.
func (c socketChannel) ping(ctx context.Context) error {
	go func() {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_ = c.Ping(ctx)
	}()
	return nil
}
