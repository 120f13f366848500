package brokertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificates are an authority's, and one from it that serves for a server on loopback and for its client.
type Certificates struct {
	CAFile, CertFile, KeyFile string
	pair                      tls.Certificate
	pool                      *x509.CertPool
}

// NewCertificates makes them up.
func NewCertificates(t testing.TB) *Certificates {
	dir := t.TempDir()
	save := func(name, kind string, der []byte, err error) string {
		require.NoError(t, err)
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	template := func(name string) (*x509.Certificate, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}, key
	}
	authority, authorityKey := template("test authority")
	authority.IsCA, authority.BasicConstraintsValid, authority.KeyUsage = true, true, x509.KeyUsageCertSign
	leaf, leafKey := template("loopback")
	leaf.IPAddresses, leaf.ExtKeyUsage = []net.IP{net.IPv4(127, 0, 0, 1)}, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}

	c := &Certificates{pool: x509.NewCertPool()}
	der, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	c.CAFile = save("ca.pem", "CERTIFICATE", der, err)
	authority, err = x509.ParseCertificate(der)
	require.NoError(t, err)
	c.pool.AddCert(authority)
	der, err = x509.CreateCertificate(rand.Reader, leaf, authority, leafKey.Public(), authorityKey)
	c.CertFile, c.pair = save("cert.pem", "CERTIFICATE", der, err), tls.Certificate{Certificate: [][]byte{der}, PrivateKey: leafKey}
	der, err = x509.MarshalPKCS8PrivateKey(leafKey)
	c.KeyFile = save("key.pem", "PRIVATE KEY", der, err)
	return c
}

// Server returns the configuration of a server that asks for the client's certificate.
func (c *Certificates) Server() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{c.pair}, ClientCAs: c.pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

// Parameters returns those of a URL with which such a server is reached.
func (c *Certificates) Parameters() string {
	return "ca_file=" + c.CAFile + "&cert_file=" + c.CertFile + "&key_file=" + c.KeyFile
}
