package protocol

import (
	"context"
	"io/fs"
	"path"
	"strconv"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Stat describes what has a name. Its identity is the file's id, which HDFS never uses again.
func (c Client) Stat(ctx context.Context, name string) (storage.Info, error) {
	answer, err := c.call(ctx, "getFileInfo", message{}.withText(1, name))
	if err != nil {
		return storage.Info{}, err
	}
	status := answer.child(1)
	if status == nil {
		return storage.Info{}, fs.ErrNotExist
	}
	return describe(path.Base(name), status), nil
}

// describe reads an HdfsFileStatusProto.
func describe(name string, status message) storage.Info {
	const isFolder, isLink = 1, 3
	info := storage.Info{
		Name:     name,
		Size:     status.number(3),
		Modified: time.UnixMilli(status.number(7)),
		Identity: identity(status.number(13)),
	}
	switch status.number(1) {
	case isFolder:
		info.Kind = storage.Folder
	case isLink:
		info.Kind = storage.Link
	}
	return info
}

func identity(fileID int64) string { return strconv.FormatInt(fileID, 10) }

// ListPage returns the next entries of a folder after a name, and whether more follow.
// Names are in the order of their bytes taken as signed, which is not Go's.
func (c Client) ListPage(ctx context.Context, folder, after string) (page []storage.Info, more bool, err error) {
	const withLocations = false
	answer, err := c.call(ctx, "getListing", message{}.withText(1, folder).withText(2, after).withFlag(3, withLocations))
	if err != nil {
		return nil, false, err
	}
	listing := answer.child(1) // DirectoryListingProto
	if listing == nil {
		return nil, false, fs.ErrNotExist
	}
	for _, status := range listing.children(1) {
		name := status.text(2)
		if name == "" { // A file lists itself.
			return nil, false, &Exception{"it is not a folder", fs.ErrNotExist}
		}
		page = append(page, describe(name, status))
	}
	return page, len(page) > 0 && listing.number(2) > 0, nil
}

// Mode is the permissions of something new. The umask is sent apart, since a folder's default ACL takes its place.
type Mode struct{ Wanted, Umask fs.FileMode }

// masked and unmasked each return an FsPermissionProto.
func (m Mode) masked() message   { return message{}.withNumber(1, int64(m.Wanted&^m.Umask)) }
func (m Mode) unmasked() message { return message{}.withNumber(1, int64(m.Wanted)) }

// MakeFolder makes a folder inside one that exists. It succeeds if the folder is there already.
func (c Client) MakeFolder(ctx context.Context, name string, mode Mode) error {
	const withParents = false
	request := message{}.withText(1, name).with(2, mode.masked()).withFlag(3, withParents).with(4, mode.unmasked())
	_, err := c.call(ctx, "mkdirs", request)
	return err
}

// Rename moves something in one step. Unless it may replace, a name that is taken is fs.ErrExist.
func (c Client) Rename(ctx context.Context, from, to string, replace bool) error {
	_, err := c.call(ctx, "rename2", message{}.withText(1, from).withText(2, to).withFlag(3, replace))
	return err
}

// Delete removes a file or an empty folder.
func (c Client) Delete(ctx context.Context, name string) error {
	const recursive = false
	answer, err := c.call(ctx, "delete", message{}.withText(1, name).withFlag(2, recursive))
	if err == nil && !answer.flag(1) {
		return fs.ErrNotExist
	}
	return err
}

// Layout is how a new file is stored.
type Layout struct{ BlockSize, Replication int64 }

var errEncrypted = Unsupported("dfs.encrypt.data.transfer, which the cluster demands,")

// defaults returns the cluster's own layout, unless its data nodes would turn us away.
func (c Client) defaults(ctx context.Context) (Layout, error) {
	answer, err := c.call(ctx, "getServerDefaults", nil)
	if err != nil {
		return Layout{}, err
	}
	defaults := answer.child(1) // FsServerDefaultsProto
	if defaults.flag(6) {
		return Layout{}, errEncrypted
	}
	return Layout{BlockSize: defaults.number(1), Replication: defaults.number(4)}, nil
}
