package stream

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/adaflow/adaflow/stream/internal/port"
)

// LoadTLS returns a configuration for [Options.TLS] from a certificate and its key in PEM files.
// It reads them again each minute, so that a renewal needs no restart.
func LoadTLS(certificateFile, keyFile string) (*tls.Config, error) {
	return loadTLS(certificateFile, keyFile, time.Minute)
}

func loadTLS(certificateFile, keyFile string, keep time.Duration) (*tls.Config, error) {
	first, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use certificate %s with key %s: %w", certificateFile, keyFile, err)
	}
	var mu sync.Mutex
	current, loaded := &first, time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) >= keep {
			loaded = time.Now()
			if renewed, err := tls.LoadX509KeyPair(certificateFile, keyFile); err == nil { // else a renewal is half done
				current = &renewed
			}
		}
		return current, nil
	}}, nil
}

// SelfSignedTLS returns a configuration for [Options.TLS] with a new certificate, whose key never leaves memory.
// The certificate names this machine's addresses and the further hosts given, with or without a port.
func SelfSignedTLS(hosts ...string) (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "adaflow"},
		NotBefore:   time.Now().Add(-24 * time.Hour),
		NotAfter:    time.Now().Add(800 * 24 * time.Hour), // Apple's systems refuse more than 825 days
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, ip := range port.LocalAddresses() {
		template.IPAddresses = append(template.IPAddresses, ip.AsSlice())
	}
	for _, address := range append([]string{"localhost", "127.0.0.1", "::1"}, hosts...) {
		host, _ := splitAddress(address)
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}, nil
}
