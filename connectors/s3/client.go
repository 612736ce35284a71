package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// client asks for one bucket. Sessions with the same setup share it, with its connections and what it has learned.
type client struct {
	setup
	connected atomic.Pointer[connection]
	exists    atomic.Bool // The bucket has answered.

	probing          chan struct{} // held by whoever finds out about conditional puts
	honoursCondition atomic.Bool
	rejectsCondition atomic.Bool
}

var clients struct {
	sync.Mutex
	bySetup map[setup]*client
}

func clientFor(s setup) *client {
	const mostClients = 256 // A program that is given new keys every hour must not keep all the old ones.
	clients.Lock()
	defer clients.Unlock()
	if c, ok := clients.bySetup[s]; ok {
		return c
	}
	if clients.bySetup == nil || len(clients.bySetup) == mostClients {
		clients.bySetup = map[setup]*client{}
	}
	c := &client{setup: s, probing: make(chan struct{}, 1)}
	clients.bySetup[s] = c
	return c
}

// connection is the SDK's client, for one reading of the profiles and one region.
type connection struct {
	*sdk.Client
	region      string
	credentials aws.CredentialsProvider // nil for anonymous access
}

// connect reads the profiles at the first call. It asks no server.
func (c *client) connect(ctx context.Context) (*connection, error) {
	if conn := c.connected.Load(); conn != nil {
		return conn, nil
	}
	loaded, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(c.region),
		config.WithCredentialsProvider(c.login.provider()),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(c.policy.Timeout)), // It fetches credentials.
	)
	if err != nil {
		return nil, fmt.Errorf("cannot read the AWS configuration: %s", err.Error()) // A missing profile is no missing object.
	}
	transport := c.policy.Transport()
	if withBundle, ok := loaded.HTTPClient.(*awshttp.BuildableClient); ok {
		transport.TLSClientConfig = withBundle.GetTransport().TLSClientConfig.Clone()
		transport.TLSClientConfig.NextProtos = nil
	}
	api := sdk.NewFromConfig(loaded, func(o *sdk.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.BaseEndpoint = cmp.Or(optional(c.endpoint), o.BaseEndpoint)
		o.UsePathStyle = c.byPath || hasPlainHost(aws.ToString(o.BaseEndpoint))
		o.HTTPClient = smithyhttp.ClientDoFunc(transport.RoundTrip) // It follows no redirect.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.ContinueHeaderThresholdBytes = -1
		// Many stores refuse the SDK's own checksums. Each put has Content-MD5 instead.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	options := api.Options()
	if options.BaseEndpoint != nil {
		if err := checkEndpoint(*options.BaseEndpoint); err != nil {
			return nil, fmt.Errorf("the AWS endpoint %w", err)
		}
	}
	conn := &connection{api, options.Region, options.Credentials}
	if c.connected.CompareAndSwap(nil, conn) {
		return conn, nil
	}
	return c.connect(ctx)
}

// hasPlainHost reports whether an endpoint is one such as localhost, before which no bucket's name can be put.
// The SDK knows that of an IP address.
func hasPlainHost(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err == nil && u.Host != "" && !strings.Contains(u.Host, ".")
}

// provider returns nil if the SDK is to search.
func (l login) provider() aws.CredentialsProvider {
	switch l.source {
	case fromKeys:
		return credentials.NewStaticCredentialsProvider(l.accessKey, l.secretKey, l.sessionToken)
	case anonymous:
		return aws.AnonymousCredentials{}
	default:
		return nil
	}
}

// optional returns nil for an empty text.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// ask makes a request until it succeeds, fails for good or reaches the bound. Its error has nothing of the SDK's.
func ask[T any](ctx context.Context, c *client, request func(api *sdk.Client) (T, error)) (answer T, err error) {
	err = network.Retry(ctx, func() error {
		return c.try(ctx, func(api *sdk.Client) (err error) {
			answer, err = request(api)
			return err
		})
	})
	return answer, err
}

// try makes a request once.
func (c *client) try(ctx context.Context, request func(api *sdk.Client) error) error {
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var keys aws.Credentials
	if conn.credentials != nil {
		if keys, err = conn.credentials.Retrieve(ctx); err != nil {
			c.connected.CompareAndSwap(conn, nil) // The user may yet write a profile.
			return noCredentials(err)
		}
	}
	if err = request(conn.Client); err == nil {
		c.exists.Store(true)
		return nil
	}
	err = translate(err, c.bucket, keys)
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
	case refused.leadsAwayFrom(conn.region):
		moved := sdk.New(conn.Options(), func(o *sdk.Options) { o.Region = refused.region })
		c.connected.CompareAndSwap(conn, &connection{moved, refused.region, conn.credentials})
		return network.Transient(err)
	case refused.isOfKeys():
		c.connected.CompareAndSwap(conn, nil) // The next request reads the profile again, which may have new keys.
	}
	return err
}
