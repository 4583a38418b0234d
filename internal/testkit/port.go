package testkit

import (
	"fmt"
	"syscall"
	"testing"
)

// ReservePort returns a loopback TCP address that is given to nobody else until the test ends. It refuses connections,
// except while a server listens on it. It is held by a socket that is bound but does not listen.
func ReservePort(t testing.TB) string {
	t.Helper()
	socket := Must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	t.Cleanup(func() { _ = syscall.Close(socket) })
	syscall.CloseOnExec(socket)
	if err := syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("127.0.0.1:", Must(syscall.Getsockname(socket)).(*syscall.SockaddrInet4).Port)
}
