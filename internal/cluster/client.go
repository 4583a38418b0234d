package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/adaflow/adaflow/internal/batch"
)

// Client is a connection to a Temporal server.
type Client struct{ temporal client.Client }

// Dial connects to a server. TLS, an API key and the namespace come from Temporal's own variables and profiles.
func Dial(ctx context.Context, address string) (*Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("read Temporal's settings: %w", err)
	}
	options.HostPort, options.Logger = address, log.NewStructuredLogger(slog.New(warnings{slog.Default().Handler()}))
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s: %w", address, err)
	}
	return &Client{temporal}, nil
}

// warnings drops the SDK's chatter.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (w warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{w.Handler.WithAttrs(attrs)}
}

// Close closes the connection. Jobs go on.
func (c *Client) Close() { c.temporal.Close() }

// Job is a job that the server has.
type Job struct {
	client  *Client
	id, run string
	memo
}

// memo is what the root workflow says of its job, for those who attach to it.
type memo struct {
	Store  store
	Shares int
	Digest string
}

const memoKey = "job"

func jobID(plan *batch.Plan) string { return "adaflow-" + plan.Key() }

// Submit starts a job, or attaches to the one that the same command started, if that is still running.
func (c *Client) Submit(ctx context.Context, plan *batch.Plan) (*Job, error) {
	output, err := filepath.Abs(plan.Job.Output)
	if err != nil {
		return nil, err
	}
	id := jobID(plan)
	own := memo{Store: store(filepath.Join(output, ".adaflow-jobs", id, fmt.Sprint(time.Now().UnixNano())))}
	if own.Shares, own.Digest, err = own.Store.write(ctx, plan); err != nil {
		_ = os.RemoveAll(string(own.Store))
		return nil, err
	}
	run, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: id, TaskQueue: mainQueue, Memo: map[string]any{memoKey: own},
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, workflowName, span{string(own.Store), 0, own.Shares})
	if err != nil {
		return nil, fmt.Errorf("submit the job: %w", err)
	}
	job, _, err := c.find(ctx, id, run.GetRunID())
	if err != nil {
		return nil, err
	}
	if job.Store == own.Store {
		slog.Info("submitted", "job", id)
		return job, nil
	}
	_ = os.RemoveAll(string(own.Store))
	if job.Digest != own.Digest {
		return nil, fmt.Errorf("job %s is running this command on other inputs: let it finish, or stop it with --cancel", id)
	}
	slog.Info("attached", "job", id)
	return job, nil
}

func (c *Client) find(ctx context.Context, id, run string) (job *Job, running bool, err error) {
	description, err := c.temporal.DescribeWorkflow(ctx, id, run)
	if err != nil {
		return nil, false, err
	}
	job = &Job{client: c, id: id, run: description.WorkflowExecution.RunID}
	err = description.GetMemoValue(memoKey, &job.memo)
	// The server's word on what to read, and later remove, counts only if it names a job's folder.
	if err == nil && filepath.Base(filepath.Dir(string(job.Store))) != id {
		err = fmt.Errorf("workflow %s is not a job of adaflow's", id)
	}
	return job, description.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, err
}

// Cancel stops the plan's job. It needs no worker to do so, and those that have a share stop at their next heartbeat.
func (c *Client) Cancel(ctx context.Context, plan *batch.Plan) error {
	job, running, err := c.find(ctx, jobID(plan), "")
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown || err == nil && !running {
		return errors.New("no job is running for this command: --cancel takes the same inputs, output and settings")
	} else if err != nil {
		return err
	}
	if err := c.temporal.TerminateWorkflow(ctx, job.id, job.run, "cancelled by its user"); err != nil {
		return err
	}
	job.Store.remove()
	slog.Info("cancelled", "job", job.id)
	return nil
}
