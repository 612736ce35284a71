package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/connectors/hdfs/internal/protocol"
)

// checkSecurity refuses a configuration that asks for more protection than we would give.
func checkSecurity(hadoop configuration) error {
	if hadoop.is("hadoop.security.authentication", "kerberos") {
		return protocol.Unsupported("Kerberos, which hadoop.security.authentication asks for,")
	}
	for _, rule := range []struct{ key, plain string }{
		{"hadoop.security.authentication", "simple"},
		{"hadoop.rpc.protection", "authentication"},
		{"dfs.data.transfer.protection", ""},
		{"dfs.encrypt.data.transfer", "false"},
	} {
		if value := hadoop.get(rule.key); value != "" && !hadoop.is(rule.key, rule.plain) {
			return protocol.Unsupported(rule.key + " = " + value)
		}
	}
	return nil
}

// findNameNodes returns the one spelling of an authority, and the addresses that it stands for.
func findNameNodes(hadoop configuration, authority string) (spelled string, addresses []string, err error) {
	if authority == "" {
		defaultFS := cmp.Or(hadoop.get("fs.defaultFS"), hadoop.get("fs.default.name"))
		if authority, _ = split(defaultFS); authority == "" || !strings.HasPrefix(strings.ToLower(defaultFS), "hdfs:") {
			return "", nil, errors.New("the path has no host, and no fs.defaultFS in HADOOP_CONF_DIR gives one")
		}
	}
	service := strings.TrimSuffix(authority, ":"+defaultPort)
	declared := hadoop.list("dfs.nameservices")
	if at := slices.IndexFunc(declared, func(s string) bool { return strings.EqualFold(s, service) }); at >= 0 {
		service = declared[at]
	} else if hadoop.get("dfs.ha.namenodes."+service) == "" {
		address, err := withPort(authority)
		return address, []string{address}, err
	}
	key := "dfs.namenode.rpc-address." + service
	var keys []string
	for _, node := range hadoop.list("dfs.ha.namenodes." + service) {
		keys = append(keys, key+"."+node)
	}
	if keys == nil {
		keys = []string{key}
	}
	for _, key := range keys {
		address, err := withPort(strings.TrimPrefix(hadoop.get(key), "hdfs://"))
		if err != nil {
			return "", nil, fmt.Errorf("the name service %s needs %s: %w", service, key, err)
		}
		addresses = append(addresses, address)
	}
	return service, addresses, nil
}

func withPort(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port, err = net.SplitHostPort(address + ":" + defaultPort)
	}
	number, badPort := strconv.ParseUint(port, 10, 16)
	if err != nil || badPort != nil || number == 0 || host == "" || strings.ContainsAny(host, " \t\r\n$") {
		return "", fmt.Errorf("%q is not a host, or a host and a port", address)
	}
	return net.JoinHostPort(strings.ToLower(host), port), nil
}

// layoutIn leaves at zero what is not configured.
func layoutIn(hadoop configuration) (layout protocol.Layout, err error) {
	if text := cmp.Or(hadoop.get("dfs.blocksize"), hadoop.get("dfs.block.size")); text != "" {
		digits, shift := text, 10*(1+strings.Index("kmgt", strings.ToLower(text[len(text)-1:])))
		if shift > 0 {
			digits = text[:len(text)-1]
		}
		count, err := strconv.ParseUint(digits, 10, 63-shift)
		layout.BlockSize = int64(count) << shift
		if err != nil || count == 0 || layout.BlockSize%protocol.ChunkSize != 0 {
			return layout, fmt.Errorf("dfs.blocksize takes a multiple of 512 bytes, such as 128m, not %q", text)
		}
	}
	if text := hadoop.get("dfs.replication"); text != "" {
		layout.Replication, err = strconv.ParseInt(text, 10, 16)
		if err != nil || layout.Replication < 1 {
			return layout, fmt.Errorf("dfs.replication takes a number from 1, not %q", text)
		}
	}
	return layout, nil
}

func umaskIn(hadoop configuration) (fs.FileMode, error) {
	const key = "fs.permissions.umask-mode"
	text := cmp.Or(hadoop.get(key), "022")
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), nil
	}
	symbolic := regexp.MustCompile(`^u=([rwx]*), *g=([rwx]*), *o=([rwx]*)$`).FindStringSubmatch(text)
	if symbolic == nil {
		return 0, fmt.Errorf("%s takes a mask such as 022 or u=rwx,g=rx,o=, not %q", key, text)
	}
	var allowed fs.FileMode
	for _, rights := range symbolic[1:] {
		allowed <<= 3
		for _, right := range rights {
			allowed |= 1 << strings.IndexRune("xwr", right)
		}
	}
	return fs.ModePerm &^ allowed, nil
}
