package workspace

import (
	"archive/zip"
	"compress/flate"
	"io"
	"path"
	"strings"
)

// Zip writes a folder's files and folders as an archive. Links, pipes and
// devices are left out, and so is whatever goes while it is written.
func (r *Root) Zip(name string, w io.Writer) error {
	archive := zip.NewWriter(w)
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		packer.Reset(w)
		return packer, nil
	})
	buffer := chunks.Get().(*[chunk]byte)
	defer chunks.Put(buffer)
	err := r.Walk(name, func(node Node) error {
		// Windows reads a backslash as a slash, and would unpack ..\x outside the folder.
		header := &zip.FileHeader{Name: strings.ReplaceAll(strings.TrimPrefix(node.Path, name+"/"), `\`, "_"), Modified: node.entry().Modified.Local()}
		if node.Type.IsDir() {
			header.Name += "/"
			header.SetMode(node.Type | 0o755)
			_, err := archive.CreateHeader(header)
			return err
		} else if !node.Type.IsRegular() {
			return nil
		}
		file, info, err := node.open()
		if gone(err) {
			return nil
		} else if err != nil {
			return err
		}
		defer file.Close()
		if header.SetMode(info.Mode().Perm()); !packed[strings.ToLower(path.Ext(node.Path))] {
			header.Method = zip.Deflate
		}
		member, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.CopyBuffer(member, io.LimitReader(file, info.Size()), buffer[:])
		}
		return err
	})
	if err != nil {
		return err // with no index at its end, the archive cannot pass for whole
	}
	return archive.Close()
}

// packed are the endings of files that would not shrink.
var packed = map[string]bool{
	".zip": true, ".gz": true, ".xz": true, ".zst": true, ".pack": true,
	".png": true, ".jpg": true, ".jpeg": true, ".webp": true, ".mp3": true, ".mp4": true,
}
