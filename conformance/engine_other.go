//go:build !unix

package conformance

import "os/exec"

// stopWithChildren does nothing where there are no process groups: only the command itself is stopped.
func stopWithChildren(*exec.Cmd) {}
