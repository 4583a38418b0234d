package live

import (
	"maps"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/adaflow/adaflow/motion"
)

func (s *Service) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector{s})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector reads the figures when it is scraped. It describes nothing in advance, as zones come and go.
type collector struct{ *Service }

func (collector) Describe(chan<- *prometheus.Desc) {}

func (s collector) Collect(out chan<- prometheus.Metric) {
	for _, c := range s.cameras {
		c.collect(samples{out, prometheus.Labels{"camera": c.name}})
	}
	for receiver, count := range s.dispatcher.Lost() {
		samples{out, prometheus.Labels{"receiver": receiver}}.counter("events_lost_total", "Events not delivered.", float64(count))
	}
}

func (c *camera) collect(s samples) {
	counts, figures := c.pipeline.Counts(), c.currentFigures()
	s.gauge("camera_online", "1 while the camera gives flow.", oneIf(figures.State == online))
	s.gauge("delay_seconds", "Recent time from a frame's arrival until its views go to the encoder.", figures.Delay/1000)
	s.counter("frames_total", "Frames read.", float64(counts.Frames))
	s.counter("frames_dropped_total", "Frames passed over because the solver was behind.", float64(counts.Dropped))
	s.counter("pairs_total", "Pairs of frames solved.", float64(counts.Pairs))
	t := figures.totals
	for stage, seconds := range map[string]float64{
		"capture": t.Capture, "solve": t.Solve, "analyse": t.Analyse, "render": t.Render, "encode": t.Encode,
	} {
		s.with("stage", stage).counter("stage_seconds_total", "Time spent in each stage.", seconds)
	}
	for _, kind := range []motion.EventType{
		motion.MotionStart, motion.MotionEnd, motion.Crossing, motion.Cut, motion.Offline, motion.Online,
	} {
		s.with("type", string(kind)).counter("events_total", "Events.", float64(c.service.journal.total(c.name, kind)))
	}
	for i := range c.views.outputs {
		out := &c.views.outputs[i]
		view, stats := s.with("view", string(out.view)), out.stats()
		view.gauge("viewers", "Viewers.", float64(stats.Viewers))
		view.counter("view_frames_total", "Pictures encoded.", float64(stats.Encoded))
		view.counter("view_frames_dropped_total", "Pictures passed over because the encoder was behind.", float64(stats.Dropped))
		view.counter("view_sent_bytes_total", "Video sent.", float64(stats.SentBytes))
	}
	if figures.Report != nil {
		collectReport(s, figures.Report)
	}
}

func collectReport(s samples, report *motion.Report) {
	s.gauge("regions", "Regions in motion.", float64(len(report.Regions)))
	for _, z := range report.Zones {
		zone := s.with("zone", z.Name)
		zone.gauge("zone_active", "1 from the start of motion in a zone to its end.", oneIf(z.Active))
		zone.gauge("zone_moving_ratio", "The part of a zone that moves.", z.Share)
		zone.with("unit", report.Unit).gauge("zone_mean_speed", "Mean speed of what moves in a zone.", z.MeanSpeed)
	}
	for _, l := range report.Lines {
		for way, count := range map[motion.Way]int{motion.Forward: l.Forward, motion.Backward: l.Backward} {
			s.with("line", l.Name).with("way", string(way)).counter("crossings_total", "Crossings of a line.", float64(count))
		}
	}
}

// samples sends values under a set of labels.
type samples struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

func (s samples) with(label, value string) samples {
	s.labels = maps.Clone(s.labels)
	s.labels[label] = value
	return s
}

func (s samples) gauge(name, help string, value float64) {
	s.send(name, help, prometheus.GaugeValue, value)
}

func (s samples) counter(name, help string, value float64) {
	s.send(name, help, prometheus.CounterValue, value)
}

func (s samples) send(name, help string, kind prometheus.ValueType, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc("adaflow_"+name, help, nil, s.labels), kind, value)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
