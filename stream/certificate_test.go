package stream

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/internal/testkit"
)

func TestCertificateFilesAreReadAgain(t *testing.T) {
	file := filepath.Join(t.TempDir(), "both.pem")
	if _, err := LoadTLS(file, file); err == nil || !strings.Contains(err.Error(), "both.pem") {
		t.Errorf("a missing file: %v", err)
	}
	trusted := x509.NewCertPool()
	write := func(data []byte) {
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	renew := func() []byte {
		made := testkit.Must(SelfSignedTLS()).Certificates[0]
		trusted.AddCert(testkit.Must(x509.ParseCertificate(made.Certificate[0])))
		write(append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: made.Certificate[0]}),
			pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(made.PrivateKey))})...))
		return made.Certificate[0]
	}
	first := renew()
	s := startServer(t, Options{TLS: testkit.Must(loadTLS(file, file, 0))})
	web := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
	expect := func(when string, want []byte) {
		response, err := web.Get(s.URL())
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if !bytes.Equal(response.TLS.PeerCertificates[0].Raw, want) {
			t.Errorf("%s: the wrong certificate", when)
		}
	}
	expect("at first", first)
	write([]byte("half written"))
	expect("during a renewal", first)
	expect("after it", renew())
}
