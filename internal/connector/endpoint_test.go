package connector_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/connector"
)

func TestGoodURLs(t *testing.T) {
	for url, shown := range map[string]string{
		"mqtt://host/a/+/#":                           "mqtt://host/a/+/#",
		"MQTTS://u:p%2Fw@[::1]:1/a/#?retained=false":  "mqtts://[::1]:1/a/#",
		"kafka://u@a:1,b/t?sasl=plain&password_env=P": "kafka://a:1,b/t",
		"nats://token@host/a.*.>?until=end":           "nats://host/a.*.>",
		"https://u:p@w@host/@me?key=k#event=change":   "https://host/@me",
		"ws://host": "ws://host",
	} {
		e := connector.Endpoint{URL: url}
		assert.NoError(t, e.CheckSource(), url)
		assert.Equal(t, shown, e.String())
	}
	assert.False(t, connector.IsURL(`C://data/a.trig`))
	assert.False(t, connector.IsURL("a=mqtt://host/t"))
}

func TestBadURLs(t *testing.T) {
	for url, want := range map[string]string{
		"amqp://host/t":                          "no connector has this scheme",
		"host/t":                                 "no connector has this scheme",
		"mqtt://host":                            "names no topic",
		"mqtt:///t":                              "malformed",
		"mqtt://host/100%":                       "malformed",
		"mqtt://host/a/#/b":                      "wildcard is misplaced",
		"mqtt://host/t?qos=2":                    `no parameter "qos"`,
		"mqtt://host/t?password=x":               `no parameter "password"`,
		"mqtt://host/t?ca_file=x":                "would not use TLS",
		"mqtt://host/t?token_env=x":              "no use for such credentials",
		"mqtt://host/t?password_env=x":           "a password but no user",
		"mqtt://u:p@host/t?password_env=x":       "more than one password",
		"mqtts://host/t?cert_file=x":             "go together",
		"mqtt://host/a%00":                       "MQTT cannot carry",
		"mqtt://host/t?client_id=%FF":            "MQTT cannot carry",
		"nats://host/t?durable=a.b":              "no name of a durable consumer",
		"kafka://host/..":                        "no name of a Kafka topic",
		"kafka://host/a/b":                       "no name of a Kafka topic",
		"kafka://host/t?from=then":               "use one of: start, now",
		"kafka://host/t?from=now&from=now":       "given twice",
		"kafka://host/t?idle=soon":               "no duration",
		"kafka://host/t?group":                   "no proper value",
		"kafka://host/t?sasl=plain":              "needs a user",
		"kafka://host/t?tls=false&ca_file=x":     "would not use TLS",
		"nats://host/a..b":                       "no NATS subject",
		"nats://host/a?jetstream=false&stream=s": "need JetStream",
		"http://host/a#top":                      `no parameter "top"`,
	} {
		assert.ErrorContains(t, connector.Endpoint{URL: url}.CheckSource(), want, url)
	}
	for start, longest := range map[string]int{"mqtt://host/": 65535, "kafka://host/": 249} {
		assert.NoError(t, connector.Endpoint{URL: start + strings.Repeat("t", longest)}.CheckSink())
		assert.Error(t, connector.Endpoint{URL: start + strings.Repeat("t", longest+1)}.CheckSink())
	}
	for url, want := range map[string]string{
		"mqtt://host/a/+": "wildcard", "nats://host/a.>": "wildcard", "ws://host/": "only be read", "kafka://host/t?until=end": `no parameter "until"`,
	} {
		assert.ErrorContains(t, connector.Endpoint{URL: url}.CheckSink(), want, url)
	}
}

func TestAPasswordIsNeverShownHoweverItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scheme := rapid.SampledFrom([]string{"mqtt", "kafka", "nats", "https", "amqp"}).Draw(t, "scheme")
		odd := rapid.StringMatching(`[/?#@:%&=, 1]{0,3}`)
		e := connector.Endpoint{URL: scheme + "://user:" + odd.Draw(t, "before") + "hunter" + odd.Draw(t, "after") + "x@host/topic", Token: "hunter"}
		var log strings.Builder
		slog.New(slog.NewJSONHandler(&log, nil)).Info("", "endpoint", e)
		assert.NotContains(t, fmt.Sprint(e, e.CheckSource(), e.CheckSink(), &log), "hunter")
	})
}
