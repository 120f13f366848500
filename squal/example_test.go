package squal_test

import (
	"fmt"
	"log"
	"time"

	"github.com/rdfstream/rsp/squal"
	"github.com/rdfstream/rsp/timestamp"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func minute(n int) timestamp.Instant { return timestamp.Instant(time.Duration(n) * time.Minute) }

// mean returns a window function that keeps a sum and a count, and no rows.
func mean(name string) squal.WindowFunc {
	return func() (func(squal.Row), func() squal.Values) {
		var sum, n float64
		return func(r squal.Row) { sum, n = sum+r.Number(name), n+1 },
			func() squal.Values { return squal.Values{"mean": squal.Term(sum / n)} }
	}
}

// The mean price of each stock in each hour.
func Example() {
	var quotes squal.Input
	hour := squal.Duration(time.Hour)
	hourly, err := quotes.Aggregate(mean("price"), squal.Order{GroupBy: []string{"stock"}}, squal.Windows{Size: hour, Advance: hour})
	check(err)
	hourly.Each(func(r squal.Row) error {
		_, err := fmt.Println(r.Time, r.Values["stock"].Value(), r.Number("mean"), r.Partial)
		return err
	})

	quote := func(at int, stock string, price float64) {
		check(quotes.Push(squal.Row{Time: minute(at), Values: squal.Values{"stock": squal.Term(stock), "price": squal.Term(price)}}))
	}
	quote(5, "OAK", 20)
	quote(10, "ELM", 7)
	quote(40, "OAK", 23)
	quote(65, "OAK", 25)
	check(quotes.Close())
	// Output:
	// 1970-01-01T00:05:00Z OAK 21.5 false
	// 1970-01-01T00:10:00Z ELM 7 false
	// 1970-01-01T01:05:00Z OAK 25 true
}

func ExampleStream_Filter() {
	var in squal.Input
	above := func(limit float64) squal.Predicate {
		return func(r squal.Row) bool { return r.Number("celsius") > limit }
	}
	for i, out := range in.Filter(above(30), above(20)) {
		out.Each(func(r squal.Row) error {
			_, err := fmt.Println([]string{"hot", "warm", "cold"}[i], r.Number("celsius"))
			return err
		})
	}
	for _, celsius := range []int{25, 4, 31} {
		check(in.Push(squal.Row{Values: squal.Values{"celsius": squal.Term(celsius)}}))
	}
	// Output:
	// warm 25
	// cold 4
	// hot 31
}

func ExampleStream_BSort() {
	var in squal.Input
	sorted, err := in.BSort(squal.Order{On: "a", Slack: 2})
	check(err)
	sorted.Each(func(r squal.Row) error {
		_, err := fmt.Print(r.Number("a"), " ")
		return err
	})
	for _, a := range []int{1, 3, 1, 2, 4, 4, 8, 3, 4, 4} {
		check(in.Push(squal.Row{Values: squal.Values{"a": squal.Term(a)}}))
	}
	fmt.Print("| ")
	check(in.Close())
	// Output: 1 1 2 3 4 3 4 4 | 4 8
}

// Who was in the same place less than ten minutes apart?
func ExampleStream_Join() {
	var red, blue squal.Input
	meetings, err := red.Join(&blue.Stream, nil, squal.Band{Size: squal.Duration(10 * time.Minute)})
	check(err)
	meetings.Each(func(r squal.Row) error {
		_, err := fmt.Println(r.Values["red"].Value(), "and", r.Values["blue"].Value(), "at the", r.Values["place"].Value())
		return err
	})

	check(red.Push(squal.Row{Time: minute(0), Values: squal.Values{"red": squal.Term("Ada"), "place": squal.Term("ford")}}))
	check(blue.Push(squal.Row{Time: minute(2), Values: squal.Values{"blue": squal.Term("Bo"), "place": squal.Term("mill")}}))
	check(blue.Push(squal.Row{Time: minute(9), Values: squal.Values{"blue": squal.Term("Cy"), "place": squal.Term("ford")}}))
	check(blue.Push(squal.Row{Time: minute(10), Values: squal.Values{"blue": squal.Term("Di"), "place": squal.Term("ford")}}))
	check(red.Close())
	check(blue.Close())
	// Output: Ada and Cy at the ford
}

// A position for every quarter of an hour, from reports that come when they like.
func ExampleStream_Resample() {
	var beats, reports squal.Input
	positions, err := beats.Resample(&reports.Stream, mean("x"), squal.Band{Size: squal.Duration(10 * time.Minute)})
	check(err)
	positions.Each(func(r squal.Row) error {
		_, err := fmt.Println(r.Number("beat"), r.Number("mean"))
		return err
	})

	for _, at := range []int{15, 30} {
		check(beats.Push(squal.Row{Time: minute(at), Values: squal.Values{"beat": squal.Term(at)}}))
	}
	for _, report := range [][2]int{{8, 2}, {21, 4}, {33, 7}} {
		check(reports.Push(squal.Row{Time: minute(report[0]), Values: squal.Values{"x": squal.Term(report[1])}}))
	}
	check(beats.Close())
	check(reports.Close())
	// Output:
	// 15 3
	// 30 5.5
}
