// Package cluster runs a batch job on many machines, with Temporal as the engine.
//
// The client writes the job's items to the shared file system in shares of a few items each. A tree of workflows
// has an activity done for each share, and the activity hands its items to a [batch.Runner]. Temporal carries only
// the numbers of shares, so neither a payload nor a history grows with the job. Progress and outcomes come back
// through the file system too.
package cluster

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	mainQueue = "adaflow"
	// rescueQueue takes the shares of lost workers. It has slots of its own, so that they wait for no other share.
	rescueQueue = "adaflow-rescue"

	workflowName = "adaflow.process"
	activityName = "adaflow.share"

	// leafSize and fanOut bound a workflow's activities and children, and so its history, to under 2000 events.
	leafSize = 250
	fanOut   = 200
	// window is the number of leaves that run at once under one parent.
	window = 16

	heartbeatTimeout  = 12 * time.Second
	heartbeatInterval = 2 * time.Second

	// stoppedError is the type of the error of an activity whose worker is shutting down.
	stoppedError = "stopped"
)

// span is the shares from First up to End of the job in Folder.
type span struct {
	Folder     string
	First, End int
}

// split returns the spans of a workflow's children and how many run at once, or nothing for a leaf.
func (s span) split() (children []span, atOnce int) {
	if s.End-s.First <= leafSize {
		return nil, 0
	}
	size, atOnce := leafSize, window
	for s.End-s.First > size*fanOut {
		size, atOnce = size*fanOut, 2 // the second starts on its leaves while the first waits for its last
	}
	for first := s.First; first < s.End; first += size {
		children = append(children, span{s.Folder, first, min(first+size, s.End)})
	}
	return children, atOnce
}

// process is the workflow. It returns the number of items that failed.
func process(ctx workflow.Context, s span) (failed int, err error) {
	children, atOnce := s.split()
	if children == nil {
		return runAll(ctx, s.End-s.First, leafSize, func(ctx workflow.Context, i int) (int, error) {
			return runShare(ctx, s.Folder, s.First+i)
		})
	}
	return runAll(ctx, len(children), atOnce, func(ctx workflow.Context, i int) (failed int, err error) {
		id := fmt.Sprint(workflow.GetInfo(ctx).WorkflowExecution.RunID, "-", i)
		ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: id})
		err = workflow.ExecuteChildWorkflow(ctx, workflowName, children[i]).Get(ctx, &failed)
		return failed, err
	})
}

// runAll adds up the results of n calls, of which a limited number run at once.
func runAll(ctx workflow.Context, n, atOnce int, run func(workflow.Context, int) (int, error)) (sum int, err error) {
	next, group := 0, workflow.NewWaitGroup(ctx)
	for range min(n, atOnce) {
		group.Go(ctx, func(ctx workflow.Context) {
			for next < n && err == nil {
				next++
				result, failure := run(ctx, next-1)
				if sum += result; err == nil {
					err = failure
				}
			}
		})
	}
	group.Wait(ctx)
	return sum, err
}

// runShare retries for as long as it takes. A bad video is no error here, but part of the result.
func runShare(ctx workflow.Context, folder string, number int) (failed int, err error) {
	run := func(queue string, final ...string) error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue:           queue,
			StartToCloseTimeout: 30 * 24 * time.Hour,
			HeartbeatTimeout:    heartbeatTimeout,
			RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: 5 * time.Second, NonRetryableErrorTypes: final},
		}), activityName, folder, number).Get(ctx, &failed)
	}
	err = run(mainQueue, "TemporalTimeout:Heartbeat", stoppedError)
	if _, cancelled := errors.AsType[*temporal.CanceledError](err); err != nil && !cancelled {
		err = run(rescueQueue)
	}
	return failed, err
}
