// Command release builds an archive for each platform. Run it in the repository's folder.
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	dist := flag.String("o", "dist", "write to `DIR`")
	targets := flag.String("for", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "build for `OS/ARCH,…`")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*dist, strings.Split(*targets, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(dist string, targets []string) error {
	if err := os.MkdirAll(dist, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		name, archive, err := platform{system, arch}.archive()
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(dist, name), archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Print(filepath.Join(dist, name))
	}
	return os.WriteFile(filepath.Join(dist, "SHA256SUMS"), sums, 0o644)
}

type platform struct{ system, arch string }

// tool runs the Go tool for the platform.
func (p platform) tool(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+p.system, "GOARCH="+p.arch, "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	printed, err := command.Output()
	return string(printed), err
}

// archive returns the name and the bytes of an archive, which holds one folder.
func (p platform) archive() (string, []byte, error) {
	stage, err := os.MkdirTemp("", "rsp-release")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }() // it is only temporary
	binary, extension, pack := "rsp", ".tar.gz", tarball
	if p.system == "windows" {
		binary, extension, pack = "rsp.exe", ".zip", zipped
	}
	folder := filepath.Join(stage, "rsp")
	if _, err := p.tool("build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(folder, binary), "./cmd/rsp"); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(filepath.Join(folder, binary))
	if err != nil {
		return "", nil, err
	}
	if err := p.furnish(folder); err != nil {
		return "", nil, err
	}
	name := strings.Join([]string{"rsp", strings.Trim(info.Main.Version, "()"), p.system, p.arch}, "_")
	if err := os.Rename(folder, filepath.Join(stage, name)); err != nil {
		return "", nil, err
	}
	archive, err := pack(os.DirFS(stage))
	return name + extension, archive, err
}
