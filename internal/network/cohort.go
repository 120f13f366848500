package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/incremental"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A cohort is the statements that declare the same windows. They are due at the
// same times, so they share one schedule, the windows' content, and the operators that match it.
type cohort struct {
	declared   []*sparql.Window
	statements []*Statement
	producers  []*Statement         // those whose results others read
	shared     *incremental.Windows // nil if there is one statement
	windows    []*slide.Window
	schedule   *slide.Schedule // nil if there are no windows
	busy       bool            // it is being wired
	origins    origins
	sources    []origins // of each window
	// waiting holds, for each window, the patterns that have not matched yet.
	waiting []waitingList
}

func (n *Network) cohortFor(windows []*sparql.Window) *cohort {
	alike := func(q *sparql.Query) bool {
		return slices.EqualFunc(q.Windows, windows, func(a, b *sparql.Window) bool {
			return a.Stream == b.Stream && a.By == b.By && a.Spec == b.Spec && a.Given == b.Given
		})
	}
	first := slices.IndexFunc(n.queries, alike)
	if first < len(n.Statements) {
		return n.Statements[first].cohort
	}
	c := &cohort{declared: windows, waiting: make([]waitingList, len(windows))}
	if slices.ContainsFunc(n.queries[first+1:], alike) {
		c.shared = incremental.NewWindows()
	}
	return c
}

// open puts the i-th window on a log, and returns what is read of it.
func (c *cohort) open(i int, log *slide.Log, stepped bool) plan.Reads {
	spec := slide.SpecOf(c.declared[i].Spec)
	// A stepped result at t sums up the time before t, so it belongs to the window that ends then.
	if spec.Closed == slide.Unspecified && stepped {
		spec.Closed = slide.Right
	}
	reads := plan.Reads{All: spec.Kind == slide.Triples} // where each triple takes up room
	feed := store.Tee{&c.waiting[i]}
	for _, s := range c.statements {
		s.stepped = s.stepped || s.Match && stepped
		reads.Include(s.answerer.Reads[i+1])
		feed = append(feed, s.answerer.Source(i+1)...)
		if s.Windows[i].Default {
			outside := s.answerer.Reads[0]
			outside.Named = false
			reads.Include(outside)
			feed = append(feed, store.DefaultOnly{Feed: store.Tee{s.outside(), &s.unstreamed}})
		}
	}
	c.windows = append(c.windows, log.Window(spec, feed, reads.Named))
	return reads
}

// byGeneration reports whether a window times the results of a program by their own times.
func byGeneration(w *sparql.Window) bool { return w.By == "" || w.By == term.GeneratedAtTime.Value() }

// run makes the evaluations that are due.
func (c *cohort) run(n *Network) error {
	for at, ok := c.schedule.Next(); ok; {
		for _, s := range c.statements {
			n.dict.Meter.Tick()
			if err := s.evaluate(at); err != nil {
				return err
			}
		}
		n.dict.Sweep()
		if at, ok = c.schedule.Next(); !ok {
			break
		}
		if err := n.busy(); err != nil {
			return err
		}
	}
	for _, s := range c.producers {
		if err := s.progress(c.schedule.Progress()); err != nil {
			return err
		}
	}
	return nil
}
