//go:build trial && linux

package trial

import (
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/adaflow/adaflow/internal/testkit"
)

// The network:   viewer 10.1.0.2 ──wire── 10.1.0.1 router 10.2.0.1 ──── 10.2.0.2 server
const (
	routerAddress = "10.1.0.1"
	serverAddress = "10.2.0.2"
)

// wire carries packets between the viewer and the router, as badly as it is told to.
type wire struct {
	mu    sync.Mutex
	state wireState
}

type wireState struct {
	loss    float64       // in each direction
	delay   time.Duration // in each direction
	bitrate float64       // with a queue of 0.3 s; 0 for no limit
}

func (w *wire) set(state wireState) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.state = state
}

// buildNetwork makes the hosts "router" and "server". The rules are the router's, for nftables.
func buildNetwork(t *testing.T, rules string) *wire {
	near, far := openTunnel(t, "eth1"), openTunnel(t, "eth2")
	t.Cleanup(func() { shell(t, "ip netns delete router; ip netns delete server") })
	shell(t, `ip netns add router; ip netns add server
		ip link set eth2 netns router
		ip -n router link add eth3 type veth peer eth0 netns server
		ip address add 10.1.0.2/24 dev eth1; ip link set eth1 up txqueuelen 5000; ip route add default via 10.1.0.1
		ip -n router address add 10.1.0.1/24 dev eth2; ip -n router link set eth2 up txqueuelen 5000
		ip -n router address add 10.2.0.1/24 dev eth3; ip -n router link set eth3 up; ip -n router link set lo up
		ip -n server address add 10.2.0.2/24 dev eth0; ip -n server link set eth0 up; ip -n server link set lo up
		ip -n server route add default via 10.2.0.1
		ip netns exec router sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'
		echo 'table ip trial { `+rules+`
		}' | ip netns exec router nft -f -`)
	w := new(wire)
	go w.carry(near, far, 1)
	go w.carry(far, near, 2)
	return w
}

func openTunnel(t *testing.T, name string) *os.File {
	descriptor, request := testkit.Must(unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)), testkit.Must(unix.NewIfreq(name))
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(descriptor, unix.TUNSETIFF, request); err != nil {
		t.Fatal(err)
	}
	file := os.NewFile(uintptr(descriptor), name)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func (w *wire) carry(from, to *os.File, seed uint64) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 10_000)
	defer close(inFlight)
	go func() {
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data)
		}
	}()
	random := rand.New(rand.NewPCG(seed, 0))
	var busyUntil time.Time
	for {
		data := make([]byte, 1500)
		n, err := from.Read(data)
		if err != nil {
			return
		}
		w.mu.Lock()
		state, now := w.state, time.Now()
		w.mu.Unlock()
		queue := max(busyUntil.Sub(now), 0)
		if random.Float64() < state.loss || queue > 300*time.Millisecond {
			continue
		}
		if busyUntil = now.Add(queue); state.bitrate > 0 {
			busyUntil = busyUntil.Add(time.Duration(8 * float64(n) / state.bitrate * float64(time.Second)))
		}
		inFlight <- packet{data[:n], busyUntil.Add(state.delay)}
	}
}
