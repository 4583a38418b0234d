package main

import (
	"context"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/cluster"
)

// workerCommand has no other solver flags, as each job brings its own.
type workerCommand struct {
	Cluster string `required:"" placeholder:"ADDRESS" help:"The Temporal server, as HOST:PORT. TLS, API keys and the namespace come from Temporal's own TEMPORAL_* variables and profiles."`
	Threads *int   `placeholder:"N" help:"Threads to use (default: one for each CPU)."`
}

func (c *workerCommand) Run(ctx context.Context) error {
	options := flow.Balanced.Options()
	if c.Threads != nil {
		options.Threads = *c.Threads
	}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	client, err := cluster.Dial(ctx, c.Cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Work(ctx, options.Threads)
}
