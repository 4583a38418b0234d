// Package testkit has what the tests of several packages need: files, other programs, and waiting.
package testkit

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// Poll calls done until it is true, and reports whether that came within the given time.
func Poll(patience time.Duration, done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

// Within fails the test unless the condition comes to hold in the given time.
func Within(t testing.TB, patience time.Duration, what string, condition func() bool) {
	t.Helper()
	if !Poll(patience, condition) {
		t.Fatal("gave up waiting:", what)
	}
}

// Eventually is [Within] a minute, which is enough for one step on a loaded machine.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	Within(t, time.Minute, what, condition)
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ReadFile returns a file's content.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// WriteFile writes a file for its owner alone, and returns its path.
func WriteFile[Data string | []byte](t testing.TB, path string, data Data) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Output collects text that a test reads while other goroutines write it.
type Output struct {
	lock sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.text.String()
}
