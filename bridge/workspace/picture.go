package workspace

import (
	"net/http"
	"os"
	"slices"

	"codexbridge/bridge/problem"
)

const maxPicture = 8 << 20

// Picture opens an image for a preview. Its type comes from its content, and is never one that can run a script.
func (r *Root) Picture(name string) (_ *os.File, media string, err error) {
	file, info, err := r.Open(name)
	if err != nil {
		return nil, "", err
	}
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0)
	switch media = http.DetectContentType(head[:n]); {
	case info.Size() > maxPicture:
		err = problem.New(problem.TooLarge, "too_large", "An image is shown up to %d MiB.", maxPicture>>20)
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/x-icon"}, media):
		err = problem.New(problem.Conflict, "not_image", "%q is not a PNG, JPEG, GIF, WebP, BMP or ICO image.", name)
	default:
		return file, media, nil
	}
	file.Close()
	return nil, "", err
}
