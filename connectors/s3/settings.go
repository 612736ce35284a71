package s3

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

const (
	hadoopPrefix = "fs.s3a."
	sparkPrefix  = "spark.hadoop." + hadoopPrefix
)

// setup is all that decides which server is asked for a bucket, by whom and how. It is comparable.
type setup struct {
	bucket           string
	endpoint, region string // empty for the SDK's
	byPath           bool
	login            login
	encryption       s3types.ServerSideEncryption
	encryptionKey    string
	acl              s3types.ObjectCannedACL
	policy           network.Policy
	environment      string // the variables that the SDK reads
}

// login says who asks. The zero value leaves that to the SDK.
type login struct {
	accessKey, secretKey, sessionToken string
	source                             loginSource
}

type loginSource uint8

const (
	fromSDK loginSource = iota
	fromKeys
	anonymous
)

// unsupported has the starts of the s3a options that change who is asked, or how data is kept. The rest only tune Hadoop.
var unsupported = []string{
	"access.grants.", "accesspoint.", "assumed.role.arn", "aws.credentials.provider.mapping", "awsAccessKeyId",
	"awsSecretAccessKey", "client.s3.custom.headers", "create.header.", "create.storage.class", "custom.signers",
	"delegation.token.binding", "encryption.context", "endpoint.fips", "http.signer.", "object.content.encoding",
	"proxy.host", "requester.pays.enabled", "s3.client.factory.impl", "s3.signing-algorithm",
	"security.credential.provider.path", "signing-algorithm",
}

// unsupportedElsewhere is the same for the settings of Hadoop's key stores and of its older connectors.
var unsupportedElsewhere = []string{
	"hadoop.security.credential.provider.path", "fs.s3.awsAccessKeyId", "fs.s3.awsSecretAccessKey", "fs.s3.endpoint",
	"fs.s3.access.key", "fs.s3.secret.key", "fs.s3.customAWSCredentialsProvider", "fs.s3.enableServerSideEncryption",
	"fs.s3.cse.enabled",
}

// oldNames are those that Hadoop still takes for an option.
var oldNames = map[string]string{
	"server-side-encryption-algorithm": "encryption.algorithm",
	"server-side-encryption.key":       "encryption.key",
}

// options are the s3a settings of one bucket, by what follows fs.s3a. in their names.
type options map[string]option

type option struct{ setting, value string }

// optionsOf lets a bucket's own setting win over a general one. As in Spark, one without spark.hadoop. counts too.
func optionsOf(bucket string, settings conf.Settings) options {
	found := options{}
	own := "bucket." + bucket + "."
	keys := settings.Keys()
	for _, prefix := range []string{sparkPrefix, hadoopPrefix, sparkPrefix + own, hadoopPrefix + own} {
		for _, key := range keys {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				found[cmp.Or(oldNames[name], name)] = option{key, strings.TrimSpace(settings.Text(key))}
			}
		}
	}
	return found
}

func readSetup(bucket string, settings conf.Settings) (setup, error) {
	o := optionsOf(bucket, settings)
	if err := o.checkSupported(settings); err != nil {
		return setup{}, err
	}
	s := setup{
		bucket:        bucket,
		region:        cmp.Or(o["endpoint.region"].value, regionIn(o["endpoint"].value)),
		encryptionKey: o["encryption.key"].value,
		acl:           o.acl(),
		policy:        network.PolicyOf(settings),
		environment:   environment(),
	}
	var errs [4]error
	s.endpoint, errs[0] = o.endpoint()
	s.byPath, errs[1] = o["path.style.access"].boolean(false)
	s.login, errs[2] = o.login()
	s.encryption, errs[3] = o.encryption()
	return s, cmp.Or(errs[:]...)
}

func environment() string {
	isOther := func(variable string) bool { return !strings.HasPrefix(variable, "AWS_") }
	home, _ := os.UserHomeDir() // Without one there are no profiles.
	return strings.Join(append(slices.DeleteFunc(os.Environ(), isOther), home), "\x00")
}

func (o options) checkSupported(settings conf.Settings) error {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		startsName := func(start string) bool { return strings.HasPrefix(name, start) }
		if o[name].isOn() && slices.ContainsFunc(unsupported, startsName) {
			return o[name].refused("docs/s3.md lists the settings that are")
		}
	}
	for _, name := range unsupportedElsewhere {
		for _, key := range []string{name, "spark.hadoop." + name} {
			if other := (option{key, settings.Text(key)}); other.isOn() {
				return other.refused("use the " + sparkPrefix + "* settings")
			}
		}
	}
	return nil
}

func (o option) isOn() bool { return o.value != "" && !strings.EqualFold(o.value, "false") }

// refused and invalid never show the value, which may be a secret in the wrong place.
func (o option) refused(advice string) error {
	return types.Errorf("UNSUPPORTED_FEATURE", "%s is not supported as it is set; %s", o.setting, advice)
}

func (o option) invalid(why string) error {
	return types.Errorf("INVALID_CONF_VALUE", "%s %s", o.setting, why)
}

func (o option) boolean(fallback bool) (bool, error) {
	switch strings.ToLower(o.value) {
	case "":
		return fallback, nil
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, o.invalid("takes true or false")
}

func (o options) endpoint() (string, error) {
	isSecure, err := o["connection.ssl.enabled"].boolean(true)
	endpoint := o["endpoint"].value
	switch {
	case err != nil || endpoint == "":
		return "", err
	case strings.Contains(endpoint, "://"):
	case isSecure:
		endpoint = "https://" + endpoint
	default:
		endpoint = "http://" + endpoint
	}
	if err := checkEndpoint(endpoint); err != nil {
		return "", o["endpoint"].invalid(err.Error())
	}
	return endpoint, nil
}

var regionalHost = regexp.MustCompile(`\bs3[.-](?:dualstack\.)?([a-z]+(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com\b`)

// regionIn returns the region that an endpoint of Amazon's names, which Hadoop signs for too.
func regionIn(endpoint string) string {
	if match := regionalHost.FindStringSubmatch(endpoint); match != nil {
		return match[1]
	}
	return ""
}

func checkEndpoint(endpoint string) error {
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(endpoint, "@?#") {
		return errors.New("takes a URL such as https://host:9000, with no login or query")
	}
	return nil
}

// login goes through Hadoop's list of providers, which is by default the keys and then the SDK's own search.
func (o options) login() (login, error) {
	keys := login{o["access.key"].value, o["secret.key"].value, o["session.token"].value, fromKeys}
	hasKeys := keys != login{source: fromKeys}
	if hasKeys && (keys.accessKey == "" || keys.secretKey == "") {
		return login{}, types.Errorf("INVALID_CONF_VALUE", "%saccess.key and secret.key must be set together", sparkPrefix)
	}
	providers := o["aws.credentials.provider"]
	classes := cmp.Or(providers.value, "SimpleAWSCredentialsProvider,DefaultCredentialsProvider")
	for class := range strings.SplitSeq(classes, ",") {
		class = strings.TrimSpace(class)
		switch class[strings.LastIndexByte(class, '.')+1:] {
		case "SimpleAWSCredentialsProvider", "TemporaryAWSCredentialsProvider":
			if hasKeys {
				return keys, nil
			}
		case "EnvironmentVariableCredentialsProvider":
			if id := os.Getenv("AWS_ACCESS_KEY_ID"); id != "" {
				return login{id, os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN"), fromKeys}, nil
			}
		case "DefaultCredentialsProvider", "DefaultAWSCredentialsProviderChain":
			return login{}, nil
		case "AnonymousAWSCredentialsProvider", "AnonymousCredentialsProvider":
			return login{source: anonymous}, nil
		default:
			return login{}, providers.refused("leave it out, and the AWS SDK finds profiles, assumed roles and the machine's role")
		}
	}
	return login{}, providers.invalid("names only providers that have no keys")
}

func (o options) encryption() (s3types.ServerSideEncryption, error) {
	algorithm, key := o["encryption.algorithm"], o["encryption.key"]
	var encryption s3types.ServerSideEncryption
	switch strings.ToUpper(algorithm.value) {
	case "SSE-KMS":
		return s3types.ServerSideEncryptionAwsKms, nil
	case "DSSE-KMS":
		return s3types.ServerSideEncryptionAwsKmsDsse, nil
	case "AES256":
		encryption = s3types.ServerSideEncryptionAes256
	case "":
	default:
		return "", algorithm.refused("it takes AES256, SSE-KMS or DSSE-KMS")
	}
	if key.value != "" {
		return "", key.invalid("needs the algorithm SSE-KMS or DSSE-KMS")
	}
	return encryption, nil
}

// acl turns Hadoop's BucketOwnerFullControl into S3's bucket-owner-full-control. The server judges any other word.
func (o options) acl() s3types.ObjectCannedACL {
	word := o["acl.default"].value
	for _, acl := range s3types.ObjectCannedACL("").Values() {
		if strings.EqualFold(strings.ReplaceAll(string(acl), "-", ""), word) {
			return acl
		}
	}
	return s3types.ObjectCannedACL(word)
}
