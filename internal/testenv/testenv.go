// Package testenv gives tests what lies outside the repository, and fixes the
// seed of property tests. Only tests import it.
package testenv

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	_ "pgregory.net/rapid" // defines the flags that Seed sets
)

// Required is the environment variable under which a test that lacks its data or a program fails instead of skipping.
const Required = "RSP_TEST_ALL"

// Root returns the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(string(module))
}

// Shared returns a path below the folder "shared" that stands beside the repository.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(append([]string{Root(t), "..", "shared"}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv(Required) != "" {
			t.Fatalf("%s is set, but the test data is missing: %v", Required, err)
		}
		t.Skipf("needs public test data that is not in the repository: %s", path)
	}
	return path
}

// Seed makes property tests repeatable. Call it before flags are parsed, so
// that -rapid.seed on the command line still picks another seed.
func Seed() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// Program returns the path of an installed program. It also looks where Debian puts daemons, which is not on every PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name, "/usr/local/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv(Required) != "" {
		t.Fatalf("%s is set, but %s is not installed", Required, name)
	}
	t.Skipf("needs the program %s", name)
	return ""
}
