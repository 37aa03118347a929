package browser

import (
	"context"
	"errors"
	"fmt"
)

const (
	maxScreenshot = 4 << 20
	maxPDF        = 8 << 20
	maxHeight     = 10_000 // pixels, each of which takes four bytes several times over
)

// papers are the sizes in inches, upright.
var papers = map[string][2]float64{"a4": {210 / 25.4, 297 / 25.4}, "letter": {8.5, 11}}

// screenshot takes the visible area, or with a height, so much of the page from its top.
func (s *session) screenshot(ctx context.Context, format string, height int) ([]byte, error) {
	params := object{"format": format}
	if height > maxHeight {
		s.page.note("The page is %d pixels high, and the screenshot shows the first %d.", height, maxHeight)
	}
	if height > 0 {
		params["captureBeyondViewport"] = true
		params["clip"] = object{"x": 0, "y": 0, "width": viewportWidth, "height": min(height, maxHeight), "scale": 1}
	}
	var picture struct{ Data []byte }
	err := s.call(ctx, "Page.captureScreenshot", params, &picture)
	if errors.Is(err, errOversized) || len(picture.Data) > maxScreenshot {
		return nil, fmt.Errorf("the screenshot is over the limit of %d MiB; ask for jpeg, or for the visible area only", maxScreenshot>>20)
	}
	return picture.Data, err
}

func (s *session) pdf(ctx context.Context, paper [2]float64, landscape bool) (pdf []byte, err error) {
	var printed struct{ Stream string }
	err = s.call(ctx, "Page.printToPDF", object{
		"paperWidth": paper[0], "paperHeight": paper[1], "landscape": landscape, "printBackground": true, "transferMode": "ReturnAsStream",
	}, &printed)
	if err != nil {
		return nil, err
	}
	defer s.send("IO.close", object{"handle": printed.Stream}, nil)
	for len(pdf) <= maxPDF {
		var part struct {
			Data []byte
			EOF  bool
		}
		if err := s.call(ctx, "IO.read", object{"handle": printed.Stream, "size": 256 << 10}, &part); err != nil {
			return nil, err
		}
		if pdf = append(pdf, part.Data...); part.EOF && len(pdf) <= maxPDF {
			return pdf, nil
		}
	}
	return nil, fmt.Errorf("the PDF is over the limit of %d MiB", maxPDF>>20)
}
