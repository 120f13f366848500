package timestamp

// The values of [Reading.Slip]. Each completes the sentence "The timestamp has …".
const (
	slipSpaces    = "spaces around it"
	slipSpaceForT = "a space in place of T"
	slipLowerCase = "a lower-case t or z"
	slipNoSeconds = "no seconds"
	slipComma     = "a comma in place of the decimal point"
	slipPrecision = "digits finer than a nanosecond, which are dropped"
	slipOffset    = "a time zone that is not written as Z or ±hh:mm"
	slipNoZone    = "no time zone, though it is an xsd:dateTimeStamp"
	slipNoClock   = "no time of day, though it is an xsd:dateTime"
	slipDatatype  = "a datatype that only resembles xsd:dateTime or xsd:date"
	slipSkipped   = "a local time that the time zone skips, read with the offset before the change"
	slipRepeated  = "a local time that the time zone repeats, read as the first of the two"
	slipNoT       = "a duration without its T, as in P2H for PT2H"
	slipWeeks     = "a duration in weeks, which xsd:duration lacks"
)
