package s3

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

// refusal is a server's answer that a request has failed.
type refusal struct {
	status int
	code   string // The answer to a HEAD has no body, so the SDK makes it up from the status.
	words  string // the code and the message, without the keys
	bucket string
	region string // that of the bucket, if the server tells it
}

// meanings has our words for the codes that users meet most.
var meanings = map[string]string{
	"NoSuchKey":             "no such object",
	"NoSuchUpload":          "the upload has been aborted",
	"InvalidAccessKeyId":    "the server does not know the access key",
	"SignatureDoesNotMatch": "the secret key does not belong to the access key",
	"ExpiredToken":          "the session token has expired",
	"InvalidToken":          "the session token is not valid",
	"RequestTimeTooSkewed":  "this machine's clock is too far from the server's",
	"InvalidObjectState":    "the object is archived, as in Glacier, and must be restored before it can be read",
}

func (r *refusal) Error() string {
	switch {
	case r.code == "NoSuchBucket":
		return fmt.Sprintf("the bucket %s does not exist", r.bucket)
	case r.isOfRegion():
		return fmt.Sprintf("the bucket %s is in the region %q, which this endpoint does not serve", r.bucket, r.region)
	case meanings[r.code] != "":
		return fmt.Sprintf("%s (%s)", meanings[r.code], r.code)
	case r.status/100 == 3:
		return fmt.Sprintf("the server redirects (%d), which is not followed; check the endpoint and the region", r.status)
	case r.code == "AccessDenied":
		return fmt.Sprintf("access is denied; the server says %.500q", r.words)
	}
	return fmt.Sprintf("the server answered %d, %.500q", r.status, r.words)
}

// Unwrap gives the kind of failure. A missing bucket is not a missing object, which callers would take for an answer.
func (r *refusal) Unwrap() error {
	switch {
	case r.code == "NoSuchKey", r.code == "NoSuchUpload":
		return fs.ErrNotExist
	case r.code == "InvalidObjectState":
		return nil
	case r.status == http.StatusInsufficientStorage, strings.Contains(r.code, "QuotaExceeded"):
		return storage.ErrFull
	case r.status == http.StatusForbidden, r.status == http.StatusUnauthorized, r.isOfKeys():
		return fs.ErrPermission
	case r.status == http.StatusNotImplemented, r.code == "NotImplemented":
		return errors.ErrUnsupported
	}
	return nil
}

func (r *refusal) isOfRegion() bool {
	isOfSignature := r.code == "AuthorizationHeaderMalformed" || r.code == "IllegalLocationConstraintException"
	return r.region != "" && (r.status/100 == 3 || isOfSignature)
}

// leadsAwayFrom reports whether the request may succeed in the bucket's region. A HEAD gets only a bare 400 for that.
func (r *refusal) leadsAwayFrom(region string) bool {
	return r.region != "" && r.region != region && (r.isOfRegion() || r.status == http.StatusBadRequest)
}

func (r *refusal) isOfKeys() bool {
	return slices.Contains([]string{"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"}, r.code)
}

func (r *refusal) isTransient() bool {
	switch r.status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	// A conflict is another's put of the same key that is still under way. The last two are bodies hurt on the way.
	return slices.Contains([]string{
		"SlowDown", "InternalError", "RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "BadDigest", "IncompleteBody",
	}, r.code)
}

// statusOf returns the status with which a request was refused, or 0.
func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return 0
}

// translate turns the SDK's error into one that has only the cause, without the keys, and marks it if it may pass.
func translate(err error, bucket string, keys aws.Credentials) error {
	operation, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return err
	}
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return unreachable(unsent.Err, bucket)
	}
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok {
		return errors.New(hide(operation.Err.Error(), keys))
	}
	refused := &refusal{status: answer.HTTPStatusCode(), bucket: bucket, region: answer.Response.Header.Get("X-Amz-Bucket-Region")}
	cause, isNamed := errors.AsType[smithy.APIError](err)
	switch {
	case isNamed:
		refused.code, refused.words = cause.ErrorCode(), hide(cause.ErrorCode()+": "+cause.ErrorMessage(), keys)
	case network.IsTransient(answer.Err): // The body was cut.
		return answer.Err
	case refused.status < http.StatusMultipleChoices:
		return errNotS3
	default:
		refused.words = http.StatusText(refused.status)
	}
	if refused.isTransient() {
		return network.Transient(refused)
	}
	return refused
}

var errNotS3 = errors.New("the answer is not that of an S3 server; check the endpoint")

// unreachable describes a request that got no answer. The transport has many words for a connection that broke,
// so all but a failure of TLS or of the name may pass.
func unreachable(cause error, bucket string) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return fmt.Errorf("the server is not trusted; AWS_CA_BUNDLE names a file of certificates that are: %w", cause)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](cause); ok {
		return errors.New("the server does not speak TLS; an endpoint without it starts with http://")
	}
	if lookup, ok := errors.AsType[*net.DNSError](cause); ok && strings.HasPrefix(lookup.Name, bucket+".") {
		return fmt.Errorf("cannot reach the server, which may need %spath.style.access=true: %w", sparkPrefix, cause)
	}
	err := fmt.Errorf("cannot reach the server: %w", cause)
	if _, ok := errors.AsType[*net.OpError](cause); ok {
		return err // Retry knows these.
	}
	return network.Transient(err)
}

// hide takes the keys out of a server's text, which may echo the request.
func hide(text string, keys aws.Credentials) string {
	for _, key := range []string{keys.SessionToken, keys.SecretAccessKey, keys.AccessKeyID} {
		if key != "" {
			text = strings.ReplaceAll(text, key, secret.Hidden)
		}
	}
	return text
}

// noCredentials keeps only the text of its cause, so that it is neither tried again nor taken for a missing object.
func noCredentials(cause error) error {
	if _, ok := errors.AsType[*processcreds.ProviderError](cause); ok { // Its text has what the program printed.
		return errors.New("the profile's credential_process gave no credentials")
	}
	if operation, ok := errors.AsType[*smithy.OperationError](cause); ok && operation.Service() == "ec2imds" {
		return fmt.Errorf("found no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or "+
			"%saccess.key and secret.key; for a public bucket, set %[1]saws.credentials.provider to "+
			"org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider", sparkPrefix)
	}
	return fmt.Errorf("cannot get credentials: %s", cause.Error())
}
