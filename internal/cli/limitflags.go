package cli

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/setting"
)

func registerLimits(flags *pflag.FlagSet) {
	flags.Var(limitFlag{&limit.Term}, limit.Term.Flag, "refuse an IRI or a literal of more than `SIZE`")
	flags.Var(limitFlag{&limit.Element}, limit.Element.Flag, "refuse an element that takes more than `SIZE`")
	flags.Var(limitFlag{&limit.Record}, limit.Record.Flag, "refuse a record, or a broker's message, of more than `SIZE`")
	flags.Var(limitFlag{&limit.Nesting}, limit.Nesting.Flag, "refuse data or a query with brackets more than `N` deep")
}

type limitFlag struct{ *limit.Limit }

func (limitFlag) Type() string { return "limit" }

func (f limitFlag) String() string { return f.show(f.Max) }

func (f limitFlag) show(n int) string {
	if f.Bytes {
		return strconv.Itoa(n>>20) + "M"
	}
	return strconv.Itoa(n)
}

func (f limitFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 10, 64)
	if f.Bytes {
		if n, err = setting.Size(text); err != nil {
			return err
		}
	}
	if err != nil || n < 1 || n > int64(f.Ceiling) {
		return callError("this is out of range", "give more than 0, and at most "+f.show(f.Ceiling))
	}
	f.Max = int(n)
	return nil
}
