package transcript

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	_ "image/gif"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	_ "golang.org/x/image/webp"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	// MaxImage is the most bytes that an uploaded image holds.
	MaxImage  = 10 << 20
	maxPixels = 64_000_000
	// maxImages bounds one message's, which pass through memory several times on their way to Codex.
	maxImages = 20 << 20
	// Uploads stands in for a chat's id where an image has not been sent yet.
	Uploads = "uploads"
)

// An image is named by its content, with its type as the ending. None of
// these types can hold a script. A tool's PDF is kept as one, and only ever downloaded.
var imageName = regexp.MustCompile(`^[0-9a-f]{32}\.(png|jpeg|gif|webp|pdf)$`)

var (
	errNoImage  = problem.New(problem.NotFound, "not_found", "There is no such image. One that was never sent is kept for 7 days.")
	errNotImage = problem.New(problem.Invalid, "bad_image", "An image must be PNG, JPEG, GIF or WebP.")
)

// Upload is an image that a message can name.
type Upload struct {
	ID string `json:"id"`
}

// ImageType returns the media type of the image with this id.
func ImageType(id string) string {
	if strings.HasSuffix(id, ".pdf") {
		return "application/pdf"
	}
	return "image/" + strings.TrimPrefix(filepath.Ext(id), ".")
}

// Upload keeps an image for as long as a draft.
func (s *Store) Upload(content []byte) (Upload, error) {
	if err := checkImage(content); err != nil {
		return Upload{}, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	id, err := s.putImage(Uploads, content)
	return Upload{id}, err
}

// checkImage decodes only the header. Codex scales an image down, at a cost in
// memory for each pixel, and leaves out a broken one without a word.
func checkImage(content []byte) error {
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	switch {
	case err == image.ErrFormat:
		return errNotImage
	case err != nil || !whole(content, format):
		return problem.New(problem.Invalid, "bad_image", "The image is damaged or cut short.")
	case int64(size.Width)*int64(size.Height) > maxPixels:
		return problem.New(problem.TooLarge, "too_large", "An image holds %d megapixels, and this one is %d by %d. Scale it down.", maxPixels/1_000_000, size.Width, size.Height)
	}
	return nil
}

// whole looks for the format's ending, after which cameras may put more.
func whole(content []byte, format string) bool {
	switch format {
	case "png":
		return bytes.Contains(content, []byte("IEND\xae\x42\x60\x82"))
	case "jpeg":
		return bytes.Contains(content, []byte("\xff\xd9"))
	case "gif":
		return bytes.Contains(content[max(len(content)-256, 0):], []byte("\x00;"))
	}
	return int64(binary.LittleEndian.Uint32(content[4:]))+8 <= int64(len(content))
}

func (s *Store) putImage(chat string, content []byte) (string, error) {
	sum := sha256.Sum256(content)
	id := fmt.Sprintf("%x.%s", sum[:16], filepath.Base(http.DetectContentType(content)))
	if !imageName.MatchString(id) {
		return "", errNotImage
	}
	return id, store.WriteFile(filepath.Join(s.files, chat, id), bytes.NewReader(content))
}

// attach stores the images that Codex made for an item.
func (s *Store) attach(chat string, item *Item, images [][]byte) error {
	for _, content := range images {
		id, err := s.putImage(chat, content)
		if err == errNotImage {
			item.Status = Failed
			continue
		} else if err != nil {
			return err
		}
		item.Images = append(slices.Clip(item.Images), id)
	}
	return nil
}

// Adopt makes uploaded images the chat's own, unless they are already.
func (s *Store) Adopt(chat string, images []string) error {
	var uploaded []string
	var size int64
	for _, id := range images {
		if !imageName.MatchString(id) || !strings.HasPrefix(ImageType(id), "image/") {
			return errNoImage
		}
		info, err := os.Stat(filepath.Join(s.files, chat, id))
		if err != nil {
			info, err = os.Stat(filepath.Join(s.files, Uploads, id))
			uploaded = append(uploaded, id)
		}
		if err != nil {
			return errNoImage
		}
		size += info.Size()
	}
	if size > maxImages {
		return problem.New(problem.TooLarge, "too_large", "The images of one message hold %d MiB between them. Send some separately.", maxImages>>20)
	}
	return s.link(Uploads, chat, uploaded)
}

// Image opens one of a chat's images, or of the Uploads.
func (s *Store) Image(chat, id string) (*os.File, error) {
	if !imageName.MatchString(id) {
		return nil, errNoImage
	}
	file, err := os.OpenInRoot(s.files, filepath.Join(chat, id))
	if err != nil {
		return nil, errNoImage
	}
	return file, nil
}

// expireUploads removes the images that no draft can still name.
func (s *Store) expireUploads() {
	files, _ := os.ReadDir(filepath.Join(s.files, Uploads))
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > draftLife {
			os.Remove(filepath.Join(s.files, Uploads, file.Name()))
		}
	}
}
