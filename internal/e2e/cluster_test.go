package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/adaflow/adaflow/internal/testkit"
)

type cluster struct {
	*place
	port   string
	server *child
}

// newCluster starts a server of the test's own, and keeps the user's Temporal settings away from it.
func newCluster(t *testing.T) *cluster {
	c := &cluster{place: newPlace(t)}
	c.env = []string{"PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"), "HOME=" + c.root}
	_, c.port, _ = net.SplitHostPort(testkit.ReservePort(t))
	c.startServer()
	return c
}

func (c *cluster) startServer() {
	c.Helper()
	c.server = c.start("temporal", strings.Fields("server start-dev --headless --ip 127.0.0.1 --db-filename temporal.db --port "+c.port)...)
	c.server.await("Server: ")
}

func (c *cluster) run(line string) *child {
	c.Helper()
	return c.adaflow(line + " --cluster 127.0.0.1:" + c.port)
}

func (c *cluster) awaitFile(name string) {
	c.Helper()
	c.until(name+" exists", func() bool { return c.has(name) })
}

func TestClusterOutlivesWorkerClientAndServer(t *testing.T) {
	c := newCluster(t)
	c.must(os.Mkdir(c.path("in"), 0o777))
	c.busyClip("in/a.mp4", 900)
	for i := range 4 {
		c.pan(fmt.Sprint("in/small", i, ".y4m"), 3+i, 1)
	}
	c.write("in/text.mp4", "no video")
	const command = "process in --format video,jpg -o "
	c.adaflow(command+"local").expect(1, "1 failed")

	// The job cannot end, however fast the worker, while the folder of one input is locked.
	c.must(os.MkdirAll(c.path("out/small3"), 0o777))
	lock := testkit.Must(os.Open(c.path("out/small3")))
	c.must(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	client, doomed := c.run(command+"out"), c.run("worker --threads 1")
	c.awaitFile("out/a/flow_x_000100.jpg")
	doomed.kill()
	client.kill()
	c.server.kill()
	c.must(lock.Close())
	c.checkNoPartialFile("out", "local")

	c.startServer()
	client = c.run(command + "out")
	client.await("attached")
	workers := []*child{c.run("worker --threads 2"), c.run("worker --threads 3")}
	client.expect(1, "5 of 6 inputs done", "1 failed", "text.mp4: ")
	c.sameTrees("out", "local")
	if n := strings.Count(doomed.output()+workers[0].output()+workers[1].output(), "text.mp4: "); n < 1 || n > 2 {
		t.Errorf("the bad file was tried %d times, where only the kill may repeat it", n)
	}
}

func TestClusterCancelsAndHandsBack(t *testing.T) {
	c := newCluster(t)
	c.busyClip("a.mp4", 900)
	const command = "process a.mp4 --format jpg -o "
	c.adaflow(command + "local").expect(0)

	client := c.run(command + "out")
	client.await("waiting for a worker")
	c.run(command+"out --cancel").expect(0, "cancelled")
	client.expect(1, "was cancelled")
	c.run(command+"out --cancel").expect(1, "no job is running")

	client = c.run(command + "out")
	client.await("submitted")
	c.must(os.Rename(c.path("out"), c.path("unmounted")))
	worker := c.run("worker --threads 1")
	client.await("cannot see the job's output folder")
	worker.await("cannot see the job's output folder")
	c.must(os.Rename(c.path("unmounted"), c.path("out")))

	c.awaitFile("out/a/flow_x_000100.jpg")
	c.must(worker.Process.Signal(syscall.SIGTERM))
	worker.expect(0)
	c.run("worker")
	client.expect(0, "1 of 1 input done")
	c.sameTrees("out", "local")
}

func TestClusterUsesTLSAndAPIKeys(t *testing.T) {
	c := newCluster(t)
	c.pan("a.y4m", 3, 1)
	// The development server has neither, so a gateway stands before it.
	var plain http.Protocols
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + c.port})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: &plain}, log.New(io.Discard, "", 0)
	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right-secret" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	gateway.EnableHTTP2 = true
	gateway.StartTLS()
	t.Cleanup(gateway.Close)
	c.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gateway.Certificate().Raw})))
	_, c.port, _ = net.SplitHostPort(gateway.Listener.Addr().String())

	c.env = append(c.env, "TEMPORAL_TLS_SERVER_CA_CERT_PATH=ca.pem", "TEMPORAL_API_KEY=wrong-secret")
	said := c.run("worker").expect(1, "403")
	c.env = append(c.env, "TEMPORAL_API_KEY=right-secret")
	worker := c.run("worker")
	if said += c.run("process a.y4m -o out").expect(0, "2 pairs") + worker.output(); strings.Contains(said, "secret") {
		t.Errorf("a key is in the logs:\n%s", said)
	}
}
