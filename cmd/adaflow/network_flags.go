package main

import (
	"github.com/adaflow/adaflow/stream"
)

// networkFlags say where a server listens and who may use it.
type networkFlags struct {
	Listen string `group:"Network" default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve the page and the video (default: ${default})."`
	Token  string `group:"Network" env:"ADAFLOW_TOKEN" placeholder:"T" help:"Token that may watch and control."`
}

// open opens the server's ports and prints the links to its page.
func (f networkFlags) open() (*stream.Server, error) {
	return stream.New(stream.Options{Listen: f.Listen, Access: stream.Access{Token: f.Token}})
}
