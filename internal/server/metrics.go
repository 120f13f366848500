package server

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/timestamp"
)

type metrics struct {
	service  *service.Service
	requests *prometheus.HistogramVec
	handler  http.Handler
}

func newMetrics(of *service.Service, pending *allowance) *metrics {
	m := &metrics{service: of, requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "rsp_http_request_seconds", Help: "How long requests took.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	}, []string{"route", "method", "status"})}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "rsp_pending_bytes", Help: "The bodies in hand."}, func() float64 { return float64(pending.used.Load()) }))
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	s.metrics.handler.ServeHTTP(w, r)
	return nil
}

func (m *metrics) observe(route, method string, status int, took time.Duration) {
	if !slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "DELETE"}, method) {
		method = "other"
	}
	m.requests.WithLabelValues(route, method, strconv.Itoa(max(status, http.StatusOK))).Observe(took.Seconds())
}

// Describe says nothing, which leaves the collector free to give what there is.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (m *metrics) Collect(to chan<- prometheus.Metric) {
	var label, of string
	give := func(kind prometheus.ValueType, name, help string, value float64) {
		to <- prometheus.MustNewConstMetric(prometheus.NewDesc("rsp_"+label+"_"+name, help, []string{label}, nil), kind, value, of)
	}
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, s := range m.service.Streams(ctx) {
		if label, of = "stream", s.Name; s.Frontier != timestamp.Min {
			give(gauge, "frontier_seconds", "The time below which nothing more can arrive.", time.Duration(s.Frontier).Seconds())
		}
		if s.MadeBy == "" {
			give(counter, "accepted_total", "Elements or records appended.", float64(s.State.Accepted))
			give(counter, "triples_total", "Triples appended.", float64(s.State.Triples))
			give(counter, "rejected_total", "Pieces of input kept in the rejects.", float64(s.State.Rejected))
			give(gauge, "bytes", "The size of what is retained.", float64(s.Bytes))
		}
	}
	for _, l := range m.service.Links() {
		label, of = "connector", l.Name
		give(gauge, "up", "1 while it works.", map[string]float64{"": 1}[l.Trouble])
		give(counter, "messages_total", "Messages passed on.", float64(l.Messages))
		give(gauge, "lag", "Results that a sink has yet to send.", float64(l.Lag))
	}
	for _, q := range m.service.Queries() {
		label, of = "query", q.Name
		give(counter, "results_total", "Results committed.", float64(q.Results))
		give(counter, "skipped_total", "Elements or records that the query could not use.", float64(q.Skipped))
		give(gauge, "paused", "1 if the query is paused.", map[service.State]float64{service.Paused: 1}[q.State])
		give(gauge, "lag", "Messages of the logs that it has yet to read.", float64(q.Lag))
		give(gauge, "state_bytes", "An estimate of its state.", float64(q.Bytes))
		give(gauge, "subscribers", "Those who are reading its results.", float64(q.Subscribers))
	}
}
