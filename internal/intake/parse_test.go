package intake

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/xsd"
)

func TestTombstonesAndBinaryKeys(t *testing.T) {
	rules, err := ReadRules("", "{}")
	require.NoError(t, err)
	post, err := Reader{Rules: rules, State: new(Fresh), Limit: 1 << 20}.Read([]Document{
		{Message: true, Topic: "t", Key: "k\xff", Data: []byte(`{"v": 1}`)},
		{Message: true, Topic: "t", Key: "k\xff"},
		{Message: true, Format: "jsonld"},
	})
	require.NoError(t, err)
	assert.Empty(t, post.Rejects)
	require.Len(t, post.Records, 1)
	assert.Equal(t, []xsd.Value{xsd.String("t"), xsd.String("k\uFFFD")}, post.Records[0].Cells[1:])
}
