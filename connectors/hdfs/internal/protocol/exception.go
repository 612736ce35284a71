package protocol

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

// Exception is a name node's refusal. It wraps the error that package storage has for its kind, if there is one.
type Exception struct {
	text string
	kind error
}

func (e *Exception) Error() string { return e.text }
func (e *Exception) Unwrap() error { return e.kind }

var errStandby = errors.New("it is a standby")

// Unsupported returns the error for a feature of HDFS that we lack.
func Unsupported(feature string) error {
	return types.Errorf("UNSUPPORTED_FEATURE", "%s is not supported", feature)
}

// failureIn returns the error that an RpcResponseHeaderProto reports, or nil.
func failureIn(header message) error {
	if header.number(2) == 0 {
		return nil
	}
	class := header.text(4)
	class = class[strings.LastIndexAny(class, ".$")+1:]
	text, _, _ := strings.Cut(header.text(5), "\n\tat ") // Java's stack follows.
	text = strings.Join(strings.Fields(text), " ")
	refusal := &Exception{text: text}
	switch class {
	case "StandbyException", "ObserverRetryOnActiveException":
		return errStandby
	case "RetriableException", "NotReplicatedYetException":
		return network.Transient(refusal)
	case "UnknownCryptoProtocolVersionException":
		refusal.kind = Unsupported("writing in an encryption zone")
		refusal.text = refusal.kind.Error()
	case "FileNotFoundException", "ParentNotDirectoryException":
		refusal.kind = fs.ErrNotExist
	case "FileAlreadyExistsException", "AlreadyBeingCreatedException", "PathIsNotEmptyDirectoryException":
		refusal.kind = fs.ErrExist
	case "NSQuotaExceededException", "DSQuotaExceededException", "QuotaByStorageTypeExceededException",
		"MaxDirectoryItemsExceededException":
		refusal.kind = storage.ErrFull
	case "SnapshotAccessControlException", "AuthorizationException":
		refusal.kind = fs.ErrPermission
	case "AccessControlException":
		switch {
		case strings.Contains(text, "SIMPLE authentication is not enabled"):
			refusal.kind = Unsupported("Kerberos, which the name node demands,")
			refusal.text = refusal.kind.Error()
		case strings.HasSuffix(text, "(is not a directory)"): // The path leads through a file.
			refusal.kind = fs.ErrNotExist
		default:
			refusal.kind = fs.ErrPermission
		}
	case "SafeModeException": // Its text says it all.
	default:
		refusal.text = class + ": " + text
	}
	return refusal
}
