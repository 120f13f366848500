package servertest

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Process is rsp serve, running.
type Process struct {
	Client
	*exec.Cmd

	mu    sync.Mutex
	log   strings.Builder
	ended chan struct{}
}

var listening = regexp.MustCompile(`msg=listening url=(\S+)`)

// Launch starts a binary's server on a free port. It is killed at the end of the test.
func Launch(t testing.TB, binary string, flags ...string) (p *Process, url <-chan string) {
	t.Helper()
	p = &Process{Client: Client{T: t}, Cmd: exec.Command(binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...), ended: make(chan struct{})}
	p.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	stderr, err := p.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	found := make(chan string, 1)
	go func() {
		defer close(p.ended)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			p.mu.Lock()
			p.log.WriteString(lines.Text() + "\n")
			p.mu.Unlock()
			if match := listening.FindStringSubmatch(lines.Text()); match != nil {
				found <- match[1]
			}
		}
		close(found)
		_ = p.Cmd.Wait() // the status is in ProcessState
	}()
	t.Cleanup(func() { p.Stop(os.Kill) })
	return p, found
}

// Start is [Launch] that waits until the server listens.
func Start(t testing.TB, binary string, flags ...string) *Process {
	t.Helper()
	p, url := Launch(t, binary, flags...)
	p.URL = <-url
	require.NotEmpty(t, p.URL, p.Log())
	return p
}

// Stop sends a signal, and returns the exit status, which is −1 if the signal itself has ended it.
func (p *Process) Stop(signal os.Signal) int {
	_ = p.Process.Signal(signal) // it may have ended
	return p.Wait()
}

// Wait returns the exit status.
func (p *Process) Wait() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// Log returns what it has written to standard error.
func (p *Process) Log() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}
