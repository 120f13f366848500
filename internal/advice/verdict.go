package advice

import (
	"slices"
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
)

// Faults returns why a reading is no consistent stream, or nothing if it is one.
func (x Examiner) Faults(r *Reading) []error {
	if r.Err != nil {
		return []error{r.Err}
	}
	var faults []error
	if r.Elements == 0 && r.loss()+r.Skipped > 0 {
		faults = append(faults, &diag.Error{File: r.File, Cause: "none of its statements belongs to an element", Remedy: "name the predicate that gives the time with --timestamp"})
	}
	if r.Elements+r.loss()+r.Skipped == 0 && len(r.Warnings) > 0 {
		faults = append(faults, &diag.Error{File: r.File, Cause: "it is not empty, but yields no statement", Remedy: "mend what the warnings name"})
	}
	if r.Refusal != nil {
		faults = append(faults, r.Refusal)
	}
	// The policy sees each graph's leading element. Disorder among the others is a fault unless they are made annotations.
	for i, t := range r.Tallies {
		if t.Late > 0 && i > 0 && r.Refusal == nil && !x.allowsDisorder() {
			faults = append(faults, t.FirstLate)
		}
	}
	if r.FirstReused != nil {
		faults = append(faults, r.FirstReused)
	}
	return faults
}

func (x Examiner) allowsDisorder() bool {
	return x.DropLate || x.Policy.Lateness > 0 || x.Policy.Slack > 0
}

// A Cure is how to make a document run.
type Cure struct {
	// Flags find its elements.
	Flags []streamio.Flag
	// Lateness, if it is not empty, is the least that lets it run as it is. Sort is set if it has to be sorted otherwise.
	Lateness string
	Sort     bool
}

// Cure returns how to make the document of a reading run, or false if flags cannot do that.
func (x Examiner) Cure(r *Reading) (Cure, bool) {
	if !r.works() {
		return Cure{}, false
	}
	c, followed := Cure{Flags: r.Flags, Sort: r.Gathered}, r.Tallies[0]
	if r.Gathered {
		return c, true
	}
	if len(r.Source.Framing.Tracks) == 0 && (r.ambiguous || slices.ContainsFunc(r.Tallies[1:], func(t *stream.Tally) bool { return t.Late > 0 })) {
		c.Flags = append(slices.Clip(c.Flags), streamio.Flag{Name: "timestamp", Value: framing.Show(followed.Predicate)})
	}
	if r.Refusal != nil && x.Policy.MaxJump > 0 {
		return Cure{}, false // the element may be one that jumps, which no lateness cures
	}
	if r.Refusal != nil && followed.Late > 0 {
		c.Lateness, c.Sort = Duration(max(followed.Lateness, 1)), true
	}
	return c, true
}

// Duration writes d as a flag takes it, in the largest unit that divides it, and rounded up to a millisecond.
func Duration(d time.Duration) string {
	count := int64((d-1)/time.Millisecond + 1)
	name := "ms"
	for _, unit := range []struct {
		name   string
		factor int64
	}{{"s", 1000}, {"m", 60}, {"h", 60}, {"d", 24}} {
		if count%unit.factor != 0 {
			break
		}
		count, name = count/unit.factor, unit.name
	}
	return strconv.FormatInt(count, 10) + name
}
