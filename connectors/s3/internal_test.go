package s3

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPartsKeepToTheLimitsOfS3(t *testing.T) {
	var total int64
	for before := range mostParts {
		total += int64(partSize(before))
	}
	assert.Equal(t, 5<<20, partSize(0))
	assert.LessOrEqual(t, int64(partSize(mostParts-1)), int64(5<<30))
	assert.InDelta(t, 4.9, float64(total)/(1<<40), 0.05)
}

func TestTheRegionOfAnEndpoint(t *testing.T) {
	for endpoint, want := range map[string]string{
		"s3.eu-west-1.amazonaws.com":                        "eu-west-1",
		"https://s3-us-gov-west-1.amazonaws.com":            "us-gov-west-1",
		"s3.dualstack.cn-north-1.amazonaws.com.cn":          "cn-north-1",
		"bucket.vpce-1a2b.s3.ap-south-1.vpce.amazonaws.com": "ap-south-1",
		"s3.amazonaws.com":                                  "",
		"s3.my-site-1.example.com":                          "",
	} {
		assert.Equal(t, want, regionIn(endpoint), endpoint)
	}
}
