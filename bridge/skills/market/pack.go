package market

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"codexbridge/bridge/workspace"
)

// A packer writes a zip, and stops as soon as Open would refuse it.
type packer struct {
	*zip.Writer
	tally  tally
	buffer [32 << 10]byte
}

// add takes content only for a regular file. Any other is noted, to be named as left out.
func (p *packer) add(name string, mode fs.FileMode, size int64, content io.Reader) error {
	if err := p.tally.admit(name, uint64(size)); err != nil {
		return err
	}
	header := &zip.FileHeader{Name: path.Clean(name)}
	header.SetMode(mode)
	file, err := p.CreateHeader(header)
	if err == nil && mode.IsRegular() {
		_, err = io.CopyBuffer(file, io.LimitReader(content, size), p.buffer[:])
	}
	return err
}

func repack(gzipped io.Reader, to io.Writer) error {
	plain, err := gzip.NewReader(gzipped)
	if err != nil {
		return damaged(err)
	}
	p, files := packer{Writer: zip.NewWriter(to)}, tar.NewReader(io.LimitReader(plain, 2*maxUnpacked))
	for {
		switch header, err := files.Next(); {
		case err == io.EOF:
			return p.Close()
		case err != nil:
			return damaged(err)
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
		default:
			mode := header.FileInfo().Mode()
			if header.Typeflag == tar.TypeLink {
				mode |= fs.ModeSymlink
			}
			if err := p.add(header.Name, mode, header.Size, files); err != nil {
				return damaged(err)
			}
		}
	}
}

// Pack writes a workspace's folder as a zip, if it holds a marketplace.
func Pack(root *workspace.Root, folder string, to io.Writer) error {
	if _, err := root.ReadDir(folder); err != nil {
		return err
	}
	if !slices.ContainsFunc(slices.Concat(catalogues, manifests), func(name string) bool {
		_, err := root.Lstat(path.Join(folder, name))
		return err == nil
	}) {
		return errNoCatalogue
	}
	p := packer{Writer: zip.NewWriter(to)}
	err := root.Walk(folder, func(node workspace.Node) error {
		name := "top/" + strings.TrimPrefix(node.Path, folder+"/")
		switch base := path.Base(name); {
		case base == ".git" || base == "node_modules":
			return fs.SkipDir
		case node.Type.IsDir():
			return nil
		case !node.Type.IsRegular():
			return p.add(name, node.Type, 0, nil)
		}
		file, info, err := root.Open(node.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		return p.add(name, info.Mode(), info.Size(), file)
	})
	if err != nil {
		return err
	}
	return p.Close()
}
