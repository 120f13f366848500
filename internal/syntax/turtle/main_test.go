package turtle_test

import "github.com/rdfstream/rsp/internal/testenv"

func init() { testenv.Seed() }
