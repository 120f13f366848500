package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// drainTime is how long requests under way have to finish once the server is to stop.
const drainTime = 2 * time.Second

// Serve answers requests, over TLS if there is a certificate, until the server's context ends.
func (s *Server) Serve(listener *net.TCPListener, certificate *tls.Certificate) error {
	web := &http.Server{
		Handler: http.HandlerFunc(s.route), ConnContext: withConn, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	scheme, serve := "http", web.Serve
	if certificate != nil {
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12}
		scheme, serve = "https", func(l net.Listener) error { return web.ServeTLS(l, "", "") }
	}
	failed := make(chan error, 1)
	go func() { failed <- serve(corkListener{listener}) }()
	s.Log.Info("listening", "url", scheme+"://"+listener.Addr().String())
	select {
	case err := <-failed:
		return err
	case <-s.stopping.Done():
	}
	s.Log.Info("stopping")
	draining, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	if web.Shutdown(draining) != nil {
		_ = web.Close() // which cuts off those who have not finished
	}
	<-failed
	return nil
}
