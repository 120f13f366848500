package connector_test

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eclipse/paho.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
)

func TestMQTTWildcardsAndSessions(t *testing.T) {
	t.Parallel()
	b := brokertest.Mosquitto(t, open)
	r := read(t, b.URL("rooms/#"), options{Name: "n"})
	publish(t, b.URL("halls/1"), "other")
	publish(t, b.URL("rooms/1/air"), "a")
	assert.Equal(t, "rooms/1/air", brokertest.Collect(t, r, 1)[0].Topic)
	r.close()

	r = read(t, b.URL("halls/+"), options{Name: "n"})
	publish(t, b.URL("rooms/1/air"), "of the old subscription")
	publish(t, b.URL("halls/1"), "b")
	assert.Equal(t, []string{"b"}, r.next(1))
}

func TestMQTTSaysWhenTheSessionIsLost(t *testing.T) {
	t.Parallel()
	b := brokertest.Mosquitto(t, open, "persistence false")
	r := read(t, b.URL("t"), options{})
	publish(t, b.URL("t"), "a")
	r.peek(1)
	b.Restart()
	r.awaitLog("working again")
	assert.Contains(t, r.log(), "has forgotten this reader")
	publish(t, b.URL("t"), "a") // which gets the packet ID of the first
	assert.Equal(t, []string{"a"}, r.next(1))
}

func TestMQTTLimits(t *testing.T) {
	t.Parallel()
	rules := filepath.Join(t.TempDir(), "acl")
	require.NoError(t, os.WriteFile(rules, []byte("topic readwrite t\n"), 0o600))
	b := brokertest.Mosquitto(t, open, "acl_file "+rules, "max_packet_size 20000000")
	ctx := brokertest.Context(t)
	assert.ErrorContains(t, write(t, b.URL("u")).Send(ctx, brokertest.Messages("a")), "the broker refuses a message")
	assert.ErrorContains(t, write(t, b.URL("t")).Send(ctx, []message{{Payload: make([]byte, 20e6)}}), "does not fit")

	r := read(t, b.URL("t"), options{})
	publish(t, b.URL("t"), strings.Repeat("x", 16<<20+1), "a")
	assert.Equal(t, []string{"a"}, r.next(1))
	assert.Contains(t, r.log(), "passes the limit of 16 MiB")
}

func TestMQTTSinkHeedsWhyTheBrokerHangsUp(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, listener.Close()) }()
	go func() {
		for _, code := range []byte{packets.DisconnectServerShuttingDown, packets.DisconnectPacketTooLarge} {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			for _, answer := range []io.WriterTo{&packets.Connack{Properties: &packets.Properties{}}, &packets.Disconnect{ReasonCode: code, Properties: &packets.Properties{}}} {
				_, _ = packets.ReadPacket(conn)
				_, _ = answer.WriteTo(conn)
			}
			_ = conn.Close()
		}
	}()
	assert.ErrorContains(t, write(t, "mqtt://"+listener.Addr().String()+"/t").Send(brokertest.Context(t), brokertest.Messages("a")), "packet too large")
}

func TestMQTTAcknowledgesAnOversizedMessageInItsTurn(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, listener.Close()) }()
	acknowledged := make(chan uint16, 3)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer func() { _ = conn.Close() }()
		for p, err := packets.ReadPacket(conn); err == nil && p.Type != packets.DISCONNECT; p, err = packets.ReadPacket(conn) {
			switch p := p.Content.(type) {
			case *packets.Connect:
				_, _ = (&packets.Connack{Properties: &packets.Properties{}}).WriteTo(conn)
			case *packets.Subscribe:
				_, _ = (&packets.Suback{PacketID: p.PacketID, Reasons: []byte{1}, Properties: &packets.Properties{}}).WriteTo(conn)
				for i, size := range []int{1, 16<<20 + 1, 1} {
					_, _ = (&packets.Publish{PacketID: uint16(i + 1), QoS: 1, Topic: "t", Payload: make([]byte, size), Properties: &packets.Properties{}}).WriteTo(conn)
				}
			case *packets.Puback:
				acknowledged <- p.PacketID
			}
		}
	}()
	r := read(t, "mqtt://"+listener.Addr().String()+"/t", options{})
	r.awaitLog("passes the limit")
	r.next(2)
	assert.Equal(t, []uint16{1, 2, 3}, []uint16{<-acknowledged, <-acknowledged, <-acknowledged})
}
