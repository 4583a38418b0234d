package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream"
	"github.com/adaflow/adaflow/viz"
)

var serverStages = []string{"capture", "solve", "analyse", "render", "encode"}

func serverPaths() []path {
	const publishFlow, publishFootage = "stream: Publish, flow", "stream: Publish, footage"
	return []path{
		{publishFlow, nil, publish(viz.Flow)},
		{publishFootage, nil, publish(viz.Source)},
		{"adaflow serve, flow", []string{decodeVideo, solveNext, publishFlow}, serve(viz.Flow)},
		{"adaflow serve, overlay", []string{decodeVideo, solveNext, publishFootage}, serve(viz.Overlay)},
	}
}

// servedSide is the default of serve's --view-side.
const servedSide = 1920

// publish times the encoding and sending of ready pictures to a viewer in this process.
func publish(view viz.View) func(*input) (cost, error) {
	return func(in *input) (cost, error) {
		pictures := make([]*picture.I420, len(in.pictures))
		for i := range pictures {
			shown := in.viewInput()
			var err error
			if shown.Field, err = flow.Between(in.gray(i), in.gray(i+1), flow.Balanced.Options()); err != nil {
				return cost{}, err
			}
			shown.Picture = in.color(i)
			pictures[i] = (&viz.Renderer{MaxSide: servedSide}).Render(nil, view, shown)
		}
		return library(func(in *input) (cost, error) { return in.publishAll(pictures) })(in)
	}
}

func (in *input) publishAll(pictures []*picture.I420) (cost, error) {
	server, err := stream.New(stream.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return cost{}, err
	}
	defer server.Close()
	site := httptest.NewServer(server)
	defer site.Close()
	view := server.View("view")
	player, err := play(site.URL + "/whep/view")
	if err != nil {
		return cost{}, err
	}
	defer player.close()
	return in.repeat(5, func(i int) error {
		seen := player.frames.Load()
		view.Publish(pictures[in.turn(i)], time.Duration(i)*interval)
		return player.await(seen + 1)
	})
}

// serve plays the clip to one viewer, and gives the server's cost for each picture that reaches it.
func serve(view viz.View) func(*input) (cost, error) {
	return func(in *input) (cost, error) {
		command := in.command("serve clip.mp4 --listen 127.0.0.1:0")
		greeting, err := command.StdoutPipe()
		if err != nil {
			return cost{}, err
		}
		if err := command.Start(); err != nil {
			return cost{}, err
		}
		defer func() { _, _ = command.Process.Signal(os.Interrupt), command.Wait() }()
		var url string
		if _, err := fmt.Fscanf(greeting, "Open %s", &url); err != nil {
			return cost{}, fmt.Errorf("the server named no address: %w", err)
		}
		player, err := play(url + "whep/" + string(view))
		if err != nil {
			return cost{}, err
		}
		defer player.close()

		if err := player.await(5); err != nil {
			return cost{}, err
		}
		before, errBefore := scrape(url)
		began, first := time.Now(), player.frames.Load()
		time.Sleep(10 * in.Time)
		errFrames := player.await(first + 1)
		wall, frames := time.Since(began), player.frames.Load()-first
		after, errAfter := scrape(url)
		if err := errors.Join(errBefore, errFrames, errAfter); err != nil {
			return cost{}, err
		}
		spent := func(name string) time.Duration { return time.Duration((after[name] - before[name]) * 1e9) }
		c := cost{wall: wall, cpu: spent("process_cpu_seconds_total"), peak: peakMemory(command.Process.Pid)}
		for _, name := range serverStages {
			c.stages = append(c.stages, stage{name, spent(name)})
		}
		return c.per(int(frames)), nil
	}
}

// scrape returns the server's counters by name, and the stages' seconds by stage.
func scrape(url string) (map[string]float64, error) {
	response, err := http.Get(url + "metrics")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	counters := map[string]float64{}
	for name, family := range families {
		for _, metric := range family.Metric {
			for _, label := range metric.Label {
				if label.GetName() == "stage" {
					name = label.GetValue()
				}
			}
			counters[name] += metric.GetCounter().GetValue()
		}
	}
	return counters, err
}
