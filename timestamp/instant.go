package timestamp

// An Instant is a number of nanoseconds since 1970-01-01T00:00:00Z.
type Instant int64
