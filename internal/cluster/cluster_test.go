package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"

	"github.com/adaflow/adaflow/internal/batch"
)

func TestEveryWorkflowStaysSmall(t *testing.T) {
	for _, shares := range []int{0, 1, leafSize, leafSize + 1, leafSize*fanOut + 1, 1_000_000, 20_000_000} {
		next := 0
		var visit func(span)
		visit = func(s span) {
			children, _ := s.split()
			if len(children) > fanOut || children == nil && (s.First != next || s.End-s.First > leafSize) {
				t.Fatalf("%d shares: %v has %d children, after share %d", shares, s, len(children), next)
			}
			if children == nil {
				next = s.End
			}
			for _, child := range children {
				visit(child)
			}
		}
		if visit(span{End: shares}); next != shares {
			t.Errorf("the leaves cover %d of %d shares", next, shares)
		}
	}
}

func writeStore(t *testing.T, paths ...string) (store, int) {
	t.Helper()
	plan, err := batch.NewPlan(t.Context(), batch.Job{Output: "out"}, batch.Inputs{Paths: paths}, batch.Shard{})
	if err != nil {
		t.Fatal(err)
	}
	s := store(t.TempDir())
	shares, _, err := s.write(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return s, shares
}

func TestSharesHoldEveryItemInOrder(t *testing.T) {
	var paths []string
	for i := range 3*minShares + 1 {
		paths = append(paths, fmt.Sprint("clip\xff", i))
	}
	s, shares := writeStore(t, paths...)
	for share := range shares {
		_, items, err := s.read(share)
		if err != nil || len(items) != min(3, len(paths)) {
			t.Fatalf("share %d has %d items: %v", share, len(items), err)
		}
		for _, item := range items {
			if !filepath.IsAbs(item.Input) || filepath.Base(item.Input) != paths[0] {
				t.Fatalf("got %q, want %q", item.Input, paths[0])
			}
			paths = paths[1:]
		}
	}
	if len(paths) > 0 {
		t.Errorf("%d items are missing", len(paths))
	}
}

func TestAWorkerRefusesWhatItCannotDo(t *testing.T) {
	input := filepath.Join(t.TempDir(), "a.mp4")
	if err := os.WriteFile(input, []byte("x"), 0o666); err != nil {
		t.Fatal(err)
	}
	s, _ := writeStore(t, input)
	w := shareWorker{runner: batch.NewRunner(1)}
	defer w.runner.Close()
	var suite testsuite.WorkflowTestSuite
	do := func() (failed int, err error) {
		env := suite.NewTestActivityEnvironment()
		env.RegisterActivityWithOptions(func(ctx context.Context) (int, error) { return w.doShare(ctx, s, 0) }, activity.RegisterOptions{Name: activityName})
		result, err := env.ExecuteActivity(activityName)
		if err == nil {
			err = result.Get(&failed)
		}
		return failed, err
	}

	_ = s.saveReport(0, &report{Items: 1, Deaths: maxDeaths})
	var r report
	if failed, err := do(); failed != 1 || err != nil || load(s.reportPath(0), &r) != nil || !strings.Contains(r.Outcomes[0].Failure, "died") {
		t.Errorf("an item that kills its workers: %d failed, %v, %v", failed, err, r)
	}
	_, _ = os.Remove(s.reportPath(0)), os.Remove(input)
	if _, err := do(); err == nil || !strings.Contains(err.Error(), "cannot see the inputs") {
		t.Errorf("an empty mount point: %v", err)
	}
	_ = save(s.path("job"), header{Program: "adaflow v0.0.1"})
	if _, err := do(); err == nil || !strings.Contains(err.Error(), "needs adaflow v0.0.1") {
		t.Errorf("another version: %v", err)
	}
}
