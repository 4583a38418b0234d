package stream_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream"
)

// A view under /video/ of your own HTTP server, with a route of your own behind the same token.
func Example() {
	server, err := stream.New(stream.Options{Access: stream.Access{Token: "secret"}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	view := server.View("door") // WHEP clients play /video/whep/door
	view.Publish(picture.NewI420(640, 360), 0)
	server.Handle("GET /viewers", stream.Watch, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, view.Stats().Viewers, " viewers")
	}))
	mux := http.NewServeMux()
	mux.Handle("/video/", http.StripPrefix("/video", server))

	for _, token := range []string{"secret", "guess"} {
		request, response := httptest.NewRequest(http.MethodGet, "/video/viewers", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		mux.ServeHTTP(response, request)
		fmt.Println(response.Code, response.Body)
	}
	// Output:
	// 200 0 viewers
	// 401 the token is missing or wrong
}

// A mirror: what a browser sends to /whip comes back at /whep/mirror.
func ExampleCamera() {
	server, err := stream.New(stream.Options{Listen: "127.0.0.1:8080"})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	go func() { _ = server.Serve(ctx) }()

	camera, mirror := server.Camera(), server.View("mirror")
	var p picture.I420
	for {
		t, err := camera.Read(ctx, &p)
		if err != nil {
			return
		}
		if mirror.Watched() {
			mirror.Publish(&p, t)
		}
	}
}
