package cli

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdfstream/rsp/internal/bridge"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/server"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/sparql"
)

const tokenVariable = "RSP_TOKEN"

type serveFlags struct {
	natsFlags
	listen, dir, nats                      string
	tokenFile, cert, key, connectors       string
	hosts, contexts                        []string
	age, size, budget, body, pending, time string
	upkeep, logLevel, logFormat            string
	demo                                   bool
}

func (f *serveFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7878", "listen on `HOST:PORT`")
	flags.StringVar(&f.dir, "dir", "rsp-data", "keep everything in `DIR`")
	flags.BoolVar(&f.demo, "demo", false, "start with a made-up city's sensors and two programs, and keep nothing")
	flags.StringVar(&f.nats, "nats", "", "keep everything in the JetStream at `URL,URL,…` instead, and share the work with other servers there")
	f.natsFlags.register(flags)
	flags.StringVar(&f.tokenFile, "token-file", "", "require the bearer token in `FILE` (default: that in "+tokenVariable+", if any)")
	flags.StringVar(&f.cert, "tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "and the private key in `FILE`")
	flags.StringArrayVar(&f.hosts, "host", nil, "answer to `NAME`, beside localhost, addresses and the names of the certificate")
	flags.StringVar(&f.connectors, "connectors", "", "run the sources and sinks in the JSON `FILE`")
	flags.StringArrayVar(&f.contexts, "context", nil, "supply a remote JSON-LD context as `URL=FILE`")
	flags.StringVar(&f.age, "retention-age", "", "keep results, and streams with no such setting, for `DURATION` (default: for ever)")
	flags.StringVar(&f.size, "retention-size", "", "and up to `SIZE` each (default: any)")
	flags.StringVar(&f.upkeep, "upkeep", "5s", "apply retention, and checkpoint queries with little to do, every `DURATION`")
	flags.StringVar(&f.budget, "state-budget", "1G", "pause a query whose state passes `SIZE`")
	flags.StringVar(&f.body, "max-body", "64M", "refuse a body of more than `SIZE`")
	flags.StringVar(&f.pending, "max-pending", "128M", "answer 429 while bodies of `SIZE` in all are in hand")
	flags.StringVar(&f.time, "query-time", "30s", "give up a query at /sparql after `DURATION`")
	flags.StringVar(&f.logLevel, "log-level", "info", "log from `LEVEL` up: debug, info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "log as `FORMAT`: text or json")
}

// serveConfig is what the flags come to.
type serveConfig struct {
	address     *net.TCPAddr
	certificate *tls.Certificate
	log         *slog.Logger
	journal     journal.Options
	service     service.Options
	server      server.Options
	connectors  *bridge.Config
	demo        bool
}

// parse reads a flag's value into target, unless it is empty.
func parse[T any](flag, value string, target *T, read func(string) (T, error)) error {
	if value == "" {
		return nil
	}
	return set(selector{names: func(string) (bool, bool) { return false, false }}, flag, []string{value}, target, read)
}

func positiveDuration(value string) (time.Duration, error) {
	d, err := sparql.ParseDuration(value)
	if err == nil && d == 0 {
		err = callError("it must be more than 0", "leave it out for the default")
	}
	return d, err
}

// check reads all the flags and their files, before anything is opened or made.
func (f *serveFlags) check(command *cobra.Command) (*serveConfig, error) {
	c := &serveConfig{connectors: &bridge.Config{}, demo: f.demo}
	err := cmp.Or(
		f.checkLog(c), f.checkAccess(c), f.checkStorage(c, command), f.checkFiles(c),
		parse("retention-age", f.age, &c.service.Retention.Age, positiveDuration),
		parse("retention-size", f.size, &c.service.Retention.Size, setting.Size),
		parse("upkeep", f.upkeep, &c.service.Upkeep, positiveDuration),
		parse("state-budget", cmp.Or(f.budget, "0"), &c.service.Budget, setting.Size),
		parse("max-body", cmp.Or(f.body, "0"), &c.server.MaxBody, setting.Size),
		parse("max-pending", cmp.Or(f.pending, "0"), &c.server.MaxPending, setting.Size),
		parse("query-time", cmp.Or(f.time, "0"), &c.server.QueryTime, positiveDuration),
	)
	const expansion = 8 // of prefixed names
	c.service.MaxTerms = expansion * int(max(c.server.MaxBody, 8<<20))
	c.journal.Log, c.service.Log, c.server.Log, c.server.Version = c.log, c.log, c.log, version()
	return c, err
}

func (f *serveFlags) checkLog(c *serveConfig) error {
	var level, format string
	err := cmp.Or(
		parse("log-level", f.logLevel, &level, setting.OneOf("debug", "info", "warn", "error")),
		parse("log-format", f.logFormat, &format, setting.OneOf("text", "json")),
	)
	// The path of a connector's URL may be a secret, and its name is logged too.
	discreet := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == "endpoint" {
			return slog.Attr{}
		}
		return a
	}
	options := &slog.HandlerOptions{ReplaceAttr: discreet, Level: map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}[level]}
	if c.log = slog.New(slog.NewTextHandler(os.Stderr, options)); format == "json" {
		c.log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return err
}

func (f *serveFlags) checkAccess(c *serveConfig) error {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return flagError("listen", f.listen, callError(err.Error(), "write HOST:PORT, such as 127.0.0.1:7878"))
	}
	host, _, _ := net.SplitHostPort(f.listen) // it has just been read
	o := &c.server
	c.address, o.Loopback, o.Hosts, o.Token = address, address.IP.IsLoopback(), f.hosts, strings.TrimSpace(os.Getenv(tokenVariable))
	if own, err := os.Hostname(); err == nil && !o.Loopback {
		o.Hosts = append(o.Hosts, own)
	}
	if host != "" {
		o.Hosts = append(o.Hosts, host)
	}
	if f.tokenFile != "" {
		text, err := readText(f.tokenFile, 4096)
		if o.Token = strings.TrimSpace(string(text)); err != nil || o.Token == "" || strings.ContainsAny(o.Token, "\r\n") {
			return cmp.Or(err, callError(f.tokenFile+" does not hold one token", "put a long random word in it, on one line"))
		}
	}
	if !o.Loopback && o.Token == "" {
		return callError("others could reach "+f.listen+", so it needs a token", "put a long random word in a file and give --token-file FILE, or set "+tokenVariable)
	}
	if (f.cert == "") != (f.key == "") {
		return callError("--tls-cert and --tls-key go together", "give both")
	}
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return callError(err.Error(), "give --tls-cert and --tls-key PEM files that belong together")
		}
		c.certificate, o.Hosts = &pair, append(o.Hosts, pair.Leaf.DNSNames...)
	} else if !o.Loopback {
		c.log.Warn("without --tls-cert, the token crosses the network as plain text")
	}
	return nil
}

func (f *serveFlags) checkStorage(c *serveConfig, command *cobra.Command) error {
	switch c.journal = f.options(f.dir, f.nats); {
	case f.demo && (f.nats != "" || command.Flags().Changed("dir")):
		return callError("--demo keeps nothing, and would mix its data with yours", "leave out --dir and --nats")
	case f.nats != "" && command.Flags().Changed("dir"):
		return callError("with --nats nothing is kept in --dir", "give one of them")
	case f.nats == "" && f.natsFlags != natsFlags{}:
		return callError("--nats-creds, --nats-ca and --replicas are for an outside JetStream", "name it with --nats URL")
	case f.dir == "":
		return callError("--dir is empty", "name a directory")
	default:
		return f.natsFlags.check()
	}
}

func (f *serveFlags) checkFiles(c *serveConfig) (err error) {
	if c.service.Context, err = (&syntaxFlags{contexts: f.contexts}).loadContexts(""); err != nil || f.connectors == "" {
		return err
	}
	text, err := readText(f.connectors, 16<<20)
	if err == nil {
		c.connectors, err = bridge.Read(f.connectors, text)
	}
	if err == nil {
		c.service.Sinks = c.connectors.Queries()
	}
	return err
}
