package transcript

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOnlyWholeImagesOfAModestSizeAreTaken(t *testing.T) {
	s, _ := opened(t)
	noise := image.NewGray(image.Rect(0, 0, 40, 30))
	rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	files := map[string]*bytes.Buffer{
		"png": {}, "jpeg": {}, "gif": {},
		"webp": bytes.NewBufferString("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"),
	}
	must(t, png.Encode(files["png"], noise))
	must(t, jpeg.Encode(files["jpeg"], noise, nil))
	must(t, gif.Encode(files["gif"], noise, nil))
	for format, file := range files {
		for _, content := range []string{file.String(), file.String() + "a camera's trailer"} {
			if upload, err := s.Upload([]byte(content)); err != nil || ImageType(upload.ID) != "image/"+format {
				t.Errorf("a whole %s gave %q, %v", format, upload.ID, err)
			}
		}
		for size := range file.Len() {
			if checkImage(file.Bytes()[:size]) == nil {
				t.Fatalf("%d of a %s's %d bytes were taken", size, format, file.Len())
			}
		}
	}
	vast := bytes.Clone(files["gif"].Bytes())
	copy(vast[6:], "\x28\x23\x28\x23")
	for content, complaint := range map[string]string{string(vast): "9000 by 9000", `<svg onload="alert(1)"/>`: "must be PNG"} {
		if _, err := s.Upload([]byte(content)); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}
