package brokertest

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/rdfstream/rsp/internal/testenv"
)

func (b *Broker) port() int { return int(netip.MustParseAddrPort(b.Addr).Port()) }

// Mosquitto runs the installed program, with further lines of configuration.
func Mosquitto(t testing.TB, o Options, lines ...string) *Broker {
	program, dir := testenv.Program(t, "mosquitto"), t.TempDir()
	b := newBroker(t, "mqtt")
	me, err := user.Current()
	require.NoError(t, err)
	config := fmt.Sprintf("user %s\nlog_dest none\npersistence true\npersistence_location %s/\nmax_queued_messages 0\nset_tcp_nodelay true\nlistener %d 127.0.0.1\nallow_anonymous %t\n",
		me.Username, dir, b.port(), o.User == "")
	if o.User != "" {
		passwords := filepath.Join(dir, "passwords")
		require.NoError(t, exec.Command(testenv.Program(t, "mosquitto_passwd"), "-c", "-b", passwords, o.User, o.Password).Run())
		config += "password_file " + passwords + "\n"
	}
	if c := o.TLS; c != nil {
		b.scheme, config = "mqtts", config+fmt.Sprintf("cafile %s\ncertfile %s\nkeyfile %s\nrequire_certificate true\n", c.CAFile, c.CertFile, c.KeyFile)
	}
	for _, line := range lines {
		config += line + "\n"
	}
	path := filepath.Join(dir, "mosquitto.conf")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))
	b.launch = func() func() {
		process := exec.Command(program, "-c", path)
		require.NoError(t, process.Start())
		b.stop = func() {
			_ = process.Process.Signal(syscall.SIGTERM) // it may have ended
			_ = process.Wait()
		}
		require.Eventually(t, func() bool {
			conn, err := net.Dial("tcp", b.Addr)
			return err == nil && conn.Close() == nil
		}, deadline, 5*time.Millisecond, "mosquitto does not start")
		return b.stop
	}
	b.Start()
	return b
}

// A NATSBroker is a server in this process, with JetStream.
type NATSBroker struct {
	*Broker
	Server *server.Server
}

// NATS starts a server. Each adjust may change its options.
func NATS(t testing.TB, o Options, adjust ...func(*server.Options)) *NATSBroker {
	dir := t.TempDir()
	b := &NATSBroker{Broker: newBroker(t, "nats")}
	b.launch = func() func() {
		options := &server.Options{
			Host: "127.0.0.1", Port: b.port(), NoLog: true, NoSigs: true, JetStream: true, StoreDir: dir,
			Username: o.User, Password: o.Password, Authorization: o.Token,
		}
		if o.TLS != nil {
			options.TLSConfig, options.TLSTimeout = o.TLS.Server(), deadline.Seconds()
		}
		for _, change := range adjust {
			change(options)
		}
		s, err := server.NewServer(options)
		require.NoError(t, err)
		s.Start()
		require.True(t, s.ReadyForConnections(deadline))
		b.Server = s
		return func() {
			s.Shutdown()
			s.WaitForShutdown()
		}
	}
	b.Start()
	return b
}

// JetStream returns a client of a server that asks for nothing, which lasts until the server stops.
func (b *NATSBroker) JetStream(t testing.TB) jetstream.JetStream {
	conn, err := nats.Connect(b.Addr, nats.NoReconnect())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

// AddStream creates a stream that keeps all that is sent to some subjects.
func (b *NATSBroker) AddStream(t testing.TB, name string, subjects ...string) jetstream.Stream {
	stream, err := b.JetStream(t).CreateStream(Context(t), jetstream.StreamConfig{Name: name, Subjects: subjects})
	require.NoError(t, err)
	return stream
}

// A KafkaBroker is a fake in this process.
type KafkaBroker struct {
	*Broker
	Cluster *kfake.Cluster
}

// Kafka starts a cluster of one, with no topics unless more options say otherwise. A user may log in by any mechanism.
func Kafka(t testing.TB, o Options, more ...kfake.Opt) *KafkaBroker {
	dir := t.TempDir()
	b := &KafkaBroker{Broker: newBroker(t, "kafka")}
	options := append([]kfake.Opt{kfake.Ports(b.port()), kfake.DataDir(dir)}, more...)
	if o.User != "" {
		options = append(options, kfake.EnableSASL())
		for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
			options = append(options, kfake.Superuser(mechanism, o.User, o.Password))
		}
	}
	if o.TLS != nil {
		options = append(options, kfake.TLS(o.TLS.Server()))
	}
	b.launch = func() func() {
		cluster, err := kfake.NewCluster(options...)
		require.NoError(t, err)
		b.Cluster = cluster
		return cluster.Close
	}
	b.Start()
	return b
}

// AddTopic creates a topic.
func (b *KafkaBroker) AddTopic(t testing.TB, name string, partitions int32) {
	require.NoError(t, b.Cluster.CreateTopic(name, partitions, nil))
}
