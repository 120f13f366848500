package connector

import (
	"crypto/tls"
	"crypto/x509"
	"net/url"
	"os"
	"strings"
)

func given(values ...string) (n int) {
	for _, value := range values {
		if value != "" {
			n++
		}
	}
	return n
}

func (t *target) checkCredentials() error {
	passwords, tokens := given(t.Password, t.PasswordFile, t.PasswordEnv), given(t.Token, t.TokenFile, t.TokenEnv)
	certificates := given(t.CAFile, t.CertFile, t.KeyFile) > 0
	t.scheme.secure = t.scheme.secure || t.options["tls"] == "true" || certificates && t.options["tls"] == "" && strings.Contains(t.scheme.parameters[reading], "tls")
	switch {
	case passwords+tokens+given(t.CredsFile) > 1:
		return refusal("there is more than one password, token or creds_file", "give one of them")
	case tokens > 0 && !strings.Contains(t.scheme.credentials, "token"), t.CredsFile != "" && !strings.Contains(t.scheme.credentials, "creds_file"):
		return refusal("this connector has no use for such credentials", "give a user and a password")
	case passwords > 0 && t.Username == "":
		return refusal("there is a password but no user", "write USER@ before the host")
	case given(t.CertFile, t.KeyFile) == 1:
		return refusal("cert_file and key_file go together", "give both")
	case certificates && !t.scheme.secure:
		return refusal("certificates are given, but the connection would not use TLS", "use mqtts, https or wss, or tls=true for Kafka and NATS")
	}
	return nil
}

// loadSecrets reads the files and variables that the endpoint names.
func (t *target) loadSecrets() (err error) {
	if t.Password, err = secret(t.Password, t.PasswordFile, t.PasswordEnv); err != nil {
		return err
	}
	if t.Token, err = secret(t.Token, t.TokenFile, t.TokenEnv); err != nil {
		return err
	}
	if t.CredsFile != "" {
		if err := checkCreds(t.CredsFile); err != nil {
			return err
		}
	}
	if t.Password == "" && len(t.Username) >= 8 { // it may be a token
		t.secrets = append(t.secrets, t.Username)
	}
	if t.secrets = append(t.secrets, t.Password, t.Token); !t.scheme.secure {
		return nil
	}
	t.tls = &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		text, err := os.ReadFile(t.CAFile)
		if err != nil {
			return refusal(err.Error(), "check ca_file")
		}
		if t.tls.RootCAs = x509.NewCertPool(); !t.tls.RootCAs.AppendCertsFromPEM(text) {
			return refusal(t.CAFile+" holds no certificate", "give ca_file a PEM file")
		}
	}
	if t.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
		if err != nil {
			return refusal(err.Error(), "check cert_file and key_file")
		}
		t.tls.Certificates = []tls.Certificate{pair}
	}
	return nil
}

func secret(value, file, variable string) (string, error) {
	switch {
	case file != "":
		text, err := os.ReadFile(file)
		if err != nil {
			return "", refusal(err.Error(), "check the path of the secret and its permissions")
		}
		if value = strings.TrimRight(string(text), "\r\n"); value == "" {
			return "", refusal(file+" is empty", "put the secret in it")
		}
	case variable != "":
		if value = os.Getenv(variable); value == "" {
			return "", refusal("the environment variable "+variable+" is not set", "export the secret in it")
		}
	}
	return value, nil
}

// hideQuery takes the long values of a query for secrets, since many servers want a key there.
func (t *target) hideQuery(query string) {
	for pair := range strings.SplitSeq(query, "&") {
		if value := pair[strings.IndexByte(pair, '=')+1:]; len(value) >= 8 {
			plain, _ := url.QueryUnescape(value) // empty if it is malformed
			t.secrets = append(t.secrets, value, plain)
		}
	}
}

// scrub removes the secrets from a text that the other side may have had a hand in.
// Blotting out a very short one would only show what it is.
func (t *target) scrub(text string) string {
	for _, secret := range t.secrets {
		if len(secret) > 3 {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
