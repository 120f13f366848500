package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// net/http sends a large piece of a chunked answer in three writes, which with many subscribers
// is most of the server's work. A corked connection makes one of them.
type corkable struct {
	*net.TCPConn
	mu   sync.Mutex
	held *[]byte // nil unless it is corked
}

const corkSize = 128 << 10

var corks = sync.Pool{New: func() any { return new(make([]byte, 0, corkSize)) }}

func (c *corkable) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return c.TCPConn.Write(p)
	}
	if len(*c.held)+len(p) <= corkSize {
		*c.held = append(*c.held, p...)
		return len(p), nil
	}
	both := net.Buffers{*c.held, p}
	*c.held = (*c.held)[:0]
	if _, err := both.WriteTo(c.TCPConn); err != nil {
		return 0, err
	}
	return len(p), nil
}

// cork holds back what is written. A nil connection does nothing.
func (c *corkable) cork() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		c.held = corks.Get().(*[]byte)
	}
}

func (c *corkable) uncork() (err error) {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held != nil {
		_, err = c.TCPConn.Write(*c.held)
		*c.held = (*c.held)[:0]
		corks.Put(c.held)
		c.held = nil
	}
	return err
}

type corkListener struct{ *net.TCPListener }

func (l corkListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &corkable{TCPConn: conn}, nil
}

type connKey struct{}

// corkOf returns a request's connection, or nil if it may have others.
func corkOf(r *http.Request) *corkable {
	if conn, ok := r.Context().Value(connKey{}).(*corkable); ok && r.ProtoMajor == 1 {
		return conn
	}
	return nil
}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, connKey{}, conn)
}
