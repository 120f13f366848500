package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/cli"
	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^rsp version \S+ go1\.\S+ \w+/\w+\n$`, printed(t, "version"))
	assert.Equal(t, printed(t, "version"), printed(t, "--version"))
	described := servertest.Start(t, "rsp", "--dir", t.TempDir()).Object("/openapi.json")
	assert.Equal(t, map[string]any{"title": "rsp", "version": strings.Fields(printed(t, "version"))[2]}, described["info"])
}

func TestBashCompletesCommandsFlagsAndWords(t *testing.T) {
	bash := testenv.Program(t, "bash")
	// The first function stands in for the package bash-completion, and the second for a terminal.
	const script = `_init_completion() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[-1]} prev=${COMP_WORDS[-2]}; }
		compopt() { :; }
		source <(rsp completion bash)
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		__start_rsp
		echo "${COMPREPLY[@]}"`
	for typed, want := range map[string]string{"rsp vali": "validate", "rsp run --laten": "--lateness", "rsp run --at-end s": "stop", "rsp explain --format d": "dot"} {
		offered, err := exec.Command(bash, append([]string{"-c", script, "bash"}, strings.Fields(typed)...)...).CombinedOutput()
		require.NoError(t, err, "%s", offered)
		assert.Equal(t, want+"\n", string(offered), typed)
	}
}

func TestFlagsTakeTheWordsThatAreOffered(t *testing.T) {
	t.Parallel()
	clone := newClone(t)
	calls := map[string]string{
		"run": "averages.rq readings.trig", "query": "census.rq rooms.ttl", "explain": "averages.rq", "convert": "readings.trig",
		"diff": "readings.trig readings.trig", "serve": "--listen nowhere",
	}
	for name, args := range calls {
		command, _, err := cli.Command().Find([]string{name})
		require.NoError(t, err)
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			complete, ok := command.GetFlagCompletionFunc(flag.Name)
			if !ok || name != "run" && flag.Name != "format" && !strings.HasPrefix(flag.Name, "log-") {
				return
			}
			refused := func(word string) bool {
				said := shell(t, clone, "", "rsp "+name+" "+args+" --"+flag.Name+" "+word+" 2>&1 >/dev/null || true")
				return strings.Contains(said, "--"+flag.Name+` "`+word+`"`)
			}
			assert.True(t, refused("nonsense"), "%s --%s", name, flag.Name)
			words, _ := complete(command, nil, "")
			for _, word := range words {
				assert.False(t, refused(word), "%s --%s %s", name, flag.Name, word)
			}
		})
	}
}
