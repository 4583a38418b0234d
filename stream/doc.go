// Package stream shows live pictures in browsers and other WebRTC players, and takes pictures from them.
//
// A [Server] is an [net/http.Handler]. Mount it in your own HTTP server, under any path with
// [net/http.StripPrefix], or give it an address and call [Server.Serve].
//
// # Views
//
// [Server.View] names a video, which any WHEP client plays at /whep/NAME. Ask [View.Watched] whether a
// picture is worth making, and hand it to [View.Publish] with its time. Encoding (VP8, by libvpx) runs on
// its own goroutine, once for all viewers. Viewers on slow links share a smaller encoding, so that
// they hold up nobody else.
//
// # Camera
//
// [Server.Camera] opens /whip, where a browser or another WHIP client sends VP8. [Camera.Read] gives
// the decoded pictures.
//
// # Access
//
// With the zero [Options], only this machine is served, and other web sites cannot reach the server
// through its browser. Anything more needs a token: see [Access]. Routes added with [Server.Handle]
// come under the same rules and limits.
//
// # Ports
//
// All video passes one port, [Options.Media], over UDP or else TCP. Viewers are told to try the
// machine's addresses, those in [Options.Advertise], and the one by which they reached HTTP.
package stream
