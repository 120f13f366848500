package connector

import (
	"context"
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type role int

const (
	reading role = iota
	writing
)

// A scheme is a connector, and what its URLs may say.
type scheme struct {
	port   string
	secure bool
	// parameters has, for each role, entries such as "from=start|now", or "group" for one that takes any text.
	parameters [2]string
	// credentials names the kinds that it has a use for, beside a password.
	credentials string
	// check, which may be nil, says what is wrong with the topic or the parameters.
	check  func(t *target, r role) error
	source func(context.Context, *target, SourceOptions) (Source, error)
	sink   func(context.Context, *target) (Sink, error) // may be nil
}

func (s scheme) overTLS(port string) scheme {
	s.secure, s.port = true, port
	return s
}

const (
	logParameters   = " from=start|now until=end|never"
	kafkaParameters = "tls=true|false sasl=plain|scram-sha-256|scram-sha-512"
	natsParameters  = "tls=true|false jetstream=true|false stream"
	schemeNames     = "mqtt, mqtts, kafka, nats, http, https, ws or wss"
)

func schemeNamed(name string) (scheme, bool) {
	mqtt := scheme{port: "1883", parameters: [2]string{"client_id retained=true|false", "client_id"}, check: checkMQTT, source: openMQTTSource, sink: openMQTTSink}
	web := scheme{parameters: [2]string{"event until=end|never"}, credentials: "token", source: openHTTPSource, sink: openHTTPSink}
	socket := scheme{parameters: [2]string{"until=end|never"}, credentials: "token", source: openWebSocket}
	s, ok := map[string]scheme{
		"mqtt": mqtt, "mqtts": mqtt.overTLS("8883"), "http": web, "https": web.overTLS(""), "ws": socket, "wss": socket.overTLS(""),
		"kafka": {
			port: "9092", parameters: [2]string{kafkaParameters + logParameters + " group idle", kafkaParameters},
			check: checkKafka, source: openKafkaSource, sink: openKafkaSink,
		},
		"nats": {
			port: "4222", parameters: [2]string{natsParameters + logParameters + " durable", natsParameters}, credentials: "token creds_file",
			check: checkNATS, source: openNATSSource, sink: openNATSSink,
		},
	}[name]
	return s, ok
}

func checkMQTT(t *target, r role) error {
	for _, text := range []string{t.topic, t.options["client_id"]} { // paho would cut a long one, and a broker hangs up on the others
		if len(text) > math.MaxUint16 || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return refusal("MQTT cannot carry this topic or client_id", "use at most 65,535 bytes of UTF-8, with no control characters")
		}
	}
	levels := strings.Split(t.topic, "/")
	for i, level := range levels {
		switch {
		case !strings.ContainsAny(level, "+#"):
		case r == writing:
			return refusal("a topic to write to cannot have a wildcard", "leave out + and #")
		case level != "+" && (level != "#" || i < len(levels)-1):
			return refusal("a wildcard is misplaced", "use + for one whole level, and # for all the last ones")
		}
	}
	return nil
}

var kafkaTopic = regexp.MustCompile(`^[\w.-]+$`)

func checkKafka(t *target, _ role) error {
	if !kafkaTopic.MatchString(t.topic) || len(t.topic) > 249 || t.topic == "." || t.topic == ".." {
		return refusal("this is no name of a Kafka topic", "use up to 249 letters, digits, dots, dashes and underscores")
	}
	if t.options["sasl"] != "" && t.Username == "" {
		return refusal("sasl needs a user", "write kafka://USER@HOST/TOPIC?password_env=VARIABLE")
	}
	_, err := t.idleTime(0)
	return err
}

func checkNATS(t *target, r role) error {
	tokens := strings.Split(t.topic, ".")
	for i, token := range tokens {
		switch {
		case token == "" || strings.ContainsAny(token, " \t\r\n") || token == ">" && i < len(tokens)-1:
			return refusal("this is no NATS subject", "write words with dots between them; * stands for one, and > for all the last ones")
		case r == writing && (token == "*" || token == ">"):
			return refusal("a subject to write to cannot have a wildcard", "leave out * and >")
		}
	}
	if strings.ContainsAny(t.options["durable"], ">*./\\ \t\r\n\f") {
		return refusal("this is no name of a durable consumer", `leave out white space and . * > / \`)
	}
	if t.options["jetstream"] == "false" && t.needsStream() {
		return refusal("stream, durable, from=start and until=end need JetStream", "leave out jetstream=false")
	}
	return nil
}
