package lexical_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/lexical"
)

func TestNameClasses(t *testing.T) {
	for _, r := range "aZÀ\u02FF\u0370\u200C\u3001\uFFFD\U000EFFFF" {
		assert.True(t, lexical.IsNameStart(r) && lexical.IsNameChar(r), "%U", r)
	}
	for _, r := range "_-0·\u0300\u2040" {
		assert.True(t, !lexical.IsNameStart(r) && lexical.IsNameChar(r), "%U", r)
	}
	for _, r := range ".: ×÷\u037E\u2000\u3000\uFDD0\uFFFE\U000F0000" {
		assert.False(t, lexical.IsNameChar(r), "%U", r)
	}
}

func TestPunctuation(t *testing.T) {
	assert.True(t, lexical.IsLocalEscape('#'))
	assert.False(t, lexical.IsLocalEscape(':'))
	assert.True(t, lexical.IsIRIChar('é'))
	assert.False(t, lexical.IsIRIChar(' '))
	assert.False(t, lexical.IsIRIChar('|'))
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]rune{`\n`: '\n', `\\`: '\\', `\'`: '\'', `\u00e9`: 'é', `\U0001F600`: '😀'} {
		r, size := lexical.Escape([]byte(text + "0"))
		assert.Equal(t, want, r, text)
		assert.Equal(t, len(text), size, text)
	}
	for _, text := range []string{``, `\`, `nn`, `\a`, `\u00e`, `\u+0e9`, `\u0_e9`, `\uD800`, `\U00110000`, `\UFFFFFFFF`} {
		_, size := lexical.Escape([]byte(text))
		assert.Zero(t, size, text)
	}
}

func TestScanDuration(t *testing.T) {
	for text, want := range map[string]lexical.Duration{
		"-P1Y2M3W4DT5H6M7.5S": {Negative: true, Years: "1", Months: "2", Weeks: "3", Days: "4", Hours: "5", Minutes: "6", Seconds: "7.5"},
		"P01M":                {Months: "01"},
		"PT1M":                {Minutes: "1"},
		"PT1.S":               {Seconds: "1."},
		"PT.5S":               {Seconds: ".5"},
	} {
		var got lexical.Duration
		assert.True(t, got.Scan(text), text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "P", "-P", "PT", "P1DT", "P1", "PD", "P1H", "P1D1Y", "P1D1D", "PT1D", "PT1HT1M", "PT1S1S", "P1.5D", "PT.S", "PT1S ", "+PT1S", "pt1s"} {
		assert.False(t, new(lexical.Duration).Scan(text), text)
	}
}

func TestLanguageTags(t *testing.T) {
	for tag, want := range map[string]bool{
		"en": true, "en-GB": true, "de-1996": true, "": false, "en-": false, "-en": false, "e1": false, "en_GB": false, "é": false,
	} {
		assert.Equal(t, want, lexical.IsLanguageTag(tag), tag)
	}
}
