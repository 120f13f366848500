package servertest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Cluster is three nats-server processes on loopback, which sync every write.
type Cluster struct {
	// URL names them all, as --nats takes them.
	URL     string
	Dir     string
	Servers [3]*exec.Cmd

	t     testing.TB
	ports []string
}

// natsServer is the program, which Go builds from the version that rsp embeds.
var natsServer = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "tool", "-n", "nats-server").Output() })

// NewCluster starts one, which is killed at the end of the test.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t, Dir: t.TempDir(), ports: freeAddresses(t, 9)}
	c.URL = "nats://" + strings.Join(c.ports[:3], ",nats://")
	for i := range c.Servers {
		config := fmt.Sprintf("server_name: n%d\nlisten: %s\nhttp: %s\nlog_file: %q\njetstream { store_dir: %q, sync_interval: always }\ncluster { name: rsp, listen: %s, routes: [nats://%s] }\n",
			i, c.ports[i], c.ports[6+i], c.file(i, ".log"), c.file(i, ""), c.ports[3+i], strings.Join(c.ports[3:6], ", nats://"))
		require.NoError(t, os.WriteFile(c.file(i, ".conf"), []byte(config), 0o600))
		c.Start(i)
		t.Cleanup(func() { c.Kill(i) })
	}
	return c
}

func freeAddresses(t testing.TB, count int) (addresses []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func (c *Cluster) file(server int, suffix string) string {
	return filepath.Join(c.Dir, fmt.Sprint("n", server, suffix))
}

// Start runs a server with the data that it had, and returns once it listens.
func (c *Cluster) Start(server int) {
	c.t.Helper()
	program, err := natsServer()
	require.NoError(c.t, err)
	c.Servers[server] = exec.Command(strings.TrimSpace(string(program)), "--config", c.file(server, ".conf"))
	require.NoError(c.t, c.Servers[server].Start())
	require.Eventually(c.t, func() bool {
		connection, err := net.Dial("tcp", c.ports[server])
		return err == nil && connection.Close() == nil
	}, time.Minute, 10*time.Millisecond)
}

// Monitor returns a client of a server's monitoring routes.
func (c *Cluster) Monitor(server int) Client {
	return Client{T: c.t, URL: "http://" + c.ports[6+server]}
}

// Kill ends a server at once.
func (c *Cluster) Kill(server int) {
	_ = c.Servers[server].Process.Kill() // it may have ended
	_ = c.Servers[server].Wait()
}
