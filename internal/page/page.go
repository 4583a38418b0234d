// Package page holds the web page of adaflow serve: plain ES modules, with no build step and nothing from other hosts.
package page

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed *.html *.css *.js *.svg
var files embed.FS

// policy lets the page load its own files and nothing else, and keeps other sites from framing its controls.
const policy = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Patterns returns a pattern of [http.ServeMux] for each file that [Handler] serves.
func Patterns() []string {
	names, _ := fs.Glob(files, "*") // only a malformed pattern fails
	patterns := []string{"GET /{$}"}
	for _, name := range names {
		patterns = append(patterns, "GET /"+name)
	}
	return patterns
}

// Handler serves the page's files. They hold no secrets, so they need no token.
func Handler() http.Handler {
	server := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-cache")
		server.ServeHTTP(w, r)
	})
}
