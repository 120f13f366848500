package cli

import (
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/spf13/pflag"

	"github.com/rdfstream/rsp/internal/journal"
)

// natsFlags say how to use an outside JetStream.
type natsFlags struct {
	creds, ca string
	replicas  int
}

func (f *natsFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.creds, "nats-creds", "", "log in to NATS with the credentials in `FILE`")
	flags.StringVar(&f.ca, "nats-ca", "", "trust it by the certificates in `FILE`")
	flags.IntVar(&f.replicas, "replicas", 0, "keep `N` copies in a JetStream that rsp has not used (default: 3 in a cluster, else 1)")
}

func (f *natsFlags) check() error {
	if f.replicas < 0 || f.replicas > 5 {
		return flagError("replicas", strconv.Itoa(f.replicas), callError("JetStream keeps from 1 to 5 copies", "give 3 to outlast one server, or 5 for two"))
	}
	return nil
}

// options returns those for a JetStream at a URL or, if that is empty, in a directory.
func (f *natsFlags) options(dir, url string) journal.Options {
	if url == "" {
		return journal.Options{Dir: dir}
	}
	o := journal.Options{URL: url, Replicas: f.replicas}
	if f.creds != "" {
		o.Connect = append(o.Connect, nats.UserCredentials(f.creds))
	}
	if f.ca != "" {
		o.Connect = append(o.Connect, nats.RootCAs(f.ca))
	}
	return o
}
