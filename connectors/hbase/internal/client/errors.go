package client

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

var (
	// ErrNoTable means that the cluster has no table of the name.
	ErrNoTable = errors.New("there is no such table")
	// ErrKerberos is the refusal of a secured cluster.
	ErrKerberos = types.Errorf("UNSUPPORTED_FEATURE", "HBase clusters that use Kerberos are not supported")

	errDisabled = errors.New("the table is disabled")
	// errUnavailable marks the failures that are part of a cluster's normal life.
	errUnavailable = errors.New("a region is unavailable")
)

func unavailable(cause string) error {
	return network.Transient(fmt.Errorf("%w (%s)", errUnavailable, cause))
}

func onServer(server string, err error) error {
	if _, isOurs := errors.AsType[*types.Error](err); isOurs {
		return err
	}
	return fmt.Errorf("region server %s: %w", server, err)
}

// callException returns the error of an ExceptionResponse.
func callException(m message) error {
	f, err := m.parse()
	if err != nil {
		return err
	}
	return exception(f.string(1), f.string(2), !f.bool(5)) // exception_class_name, stack_trace, do_not_retry
}

// actionException returns the error of a NameBytesPair, which does not say whether another try may help.
func actionException(m message) error {
	f, err := m.parse()
	if err != nil {
		return err
	}
	class := f.string(1)
	return exception(class, f.string(2), class == "java.io.IOException" || strings.HasSuffix(class, ".TimeoutIOException"))
}

// exception turns a Java exception into an error, which is transient if another try may help.
func exception(class, trace string, mayRetry bool) error {
	name := class[strings.LastIndexByte(class, '.')+1:]
	text, _, _ := strings.Cut(strings.TrimPrefix(trace, class+": "), "\n")
	switch name {
	case "NotServingRegionException", "RegionMovedException", "RegionOpeningException", "WrongRegionException",
		"RegionTooBusyException", "CallQueueTooBigException", "CallDroppedException", "RpcThrottlingException",
		"ServerNotRunningYetException", "RegionServerStoppedException", "RegionServerAbortedException":
		return unavailable(name)
	case "UnknownScannerException", "OutOfOrderScannerNextException", "ScannerResetException", "LeaseException":
		mayRetry = true // with a new scanner
	case "NoSuchColumnFamilyException":
		text, _, _ = strings.Cut(text, " in region ") // The table's whole description follows.
	}
	if strings.Contains(text, "Authentication is required") {
		return ErrKerberos
	}
	err := fmt.Errorf("%s: %s", name, text)
	if mayRetry {
		return network.Transient(err)
	}
	return err
}
