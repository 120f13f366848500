package connector

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
	"github.com/eclipse/paho.golang/paho/session/state"
)

// The names under which a message's ID and key travel, where a protocol has no place for them.
const (
	idHeader  = "id"
	keyHeader = "key"
)

// An mqttLink is one connection to a broker. It acknowledges nothing by itself.
type mqttLink struct {
	client  *paho.Client
	conn    *packetConn
	session *state.State
	welcome *paho.Connack
	// lost gets the reason why the connection ended.
	lost chan error
	// farewell is how to leave.
	farewell packets.Disconnect
}

// A packetConn makes one write of each packet, which paho brackets with Lock and Unlock.
type packetConn struct {
	net.Conn
	in     *bufio.Reader
	mu     sync.Mutex
	packet []byte
}

func (c *packetConn) Read(p []byte) (int, error) { return c.in.Read(p) }
func (c *packetConn) Lock()                      { c.mu.Lock() }

func (c *packetConn) Write(p []byte) (int, error) {
	c.packet = append(c.packet, p...)
	return len(p), nil
}

// Unlock leaves it to the reader to notice a failure.
func (c *packetConn) Unlock() {
	defer c.mu.Unlock()
	_ = c.SetWriteDeadline(time.Now().Add(3 * patience))
	if _, err := c.Conn.Write(c.packet); err != nil {
		_ = c.Close()
	}
	c.packet = c.packet[:0]
}

// withoutAcks stands in for paho's manual mode, which searches a list for each message and sends on a timer.
type withoutAcks struct{ *state.State }

func (withoutAcks) Ack(*packets.Publish) error { return nil }

func randomID() string { return "rsp" + rand.Text()[:20] }

func (t *target) dial(ctx context.Context) (conn net.Conn, err error) {
	dial := (&net.Dialer{Timeout: patience}).DialContext
	if t.tls != nil {
		dial = (&tls.Dialer{NetDialer: &net.Dialer{Timeout: patience}, Config: t.tls}).DialContext
	}
	for _, host := range t.hosts {
		if conn, err = dial(ctx, "tcp", host); err == nil {
			return conn, nil
		}
	}
	return nil, broken(err)
}

// dialMQTT calls receive, if it is not nil, for each message in turn.
func (t *target) dialMQTT(ctx context.Context, hello paho.Connect, receive func(*mqttLink, *paho.Publish)) (*mqttLink, error) {
	conn, err := t.dial(ctx)
	if err != nil {
		return nil, err
	}
	l := &mqttLink{conn: &packetConn{Conn: conn, in: bufio.NewReader(conn)}, session: state.NewInMemory(), lost: make(chan error, 1)}
	lose := func(err error) {
		select {
		case l.lost <- broken(err):
		default:
		}
	}
	config := paho.ClientConfig{
		Conn: l.conn, Session: withoutAcks{l.session}, PacketTimeout: patience, OnClientError: lose,
		OnServerDisconnect: func(d *paho.Disconnect) { lose(dismissal(d.ReasonCode)) },
	}
	if receive != nil {
		config.OnPublishReceived = append(config.OnPublishReceived, func(p paho.PublishReceived) (bool, error) {
			receive(l, p.Packet)
			return true, nil
		})
	}
	hello.KeepAlive, hello.Username, hello.Password = 30, t.Username, []byte(t.Password)
	hello.UsernameFlag, hello.PasswordFlag = t.Username != "", t.Password != ""
	l.client = paho.NewClient(config)
	switch l.welcome, err = l.client.Connect(ctx, &hello); {
	case err == nil:
		return l, nil
	case l.welcome != nil:
		return nil, &setback{cause: "the broker refuses the connection: " + mqttReason((&packets.Connack{ReasonCode: l.welcome.ReasonCode}).Reason()), remedy: credentialsRemedy}
	default:
		return nil, fmt.Errorf("no MQTT 5 broker answers: %w", err)
	}
}

// A dismissal is the reason code with which a broker has ended a connection.
type dismissal byte

func (d dismissal) Error() string {
	return "the broker ended the connection: " + mqttReason((&packets.Disconnect{ReasonCode: byte(d)}).Reason())
}

// mqttReason cuts the specification's prose from the name of a reason code.
func mqttReason(text string) string {
	name, _, _ := strings.Cut(text, " - ")
	return strings.ToLower(name)
}

// close lets the broker hang up first, so that it reads all that was sent.
func (l *mqttLink) close() {
	_ = l.conn.SetReadDeadline(time.Now().Add(time.Second))
	abort := time.AfterFunc(time.Second, func() { _ = l.conn.Close() })
	defer abort.Stop()
	_, _ = l.farewell.WriteTo(l.conn)
	<-l.client.Done()
	_ = l.session.Close() // it is in memory
}
