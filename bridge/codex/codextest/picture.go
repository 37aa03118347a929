package codextest

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"sync"
)

// Picture returns the PNG that the cloud generates: a sun setting behind hills.
var Picture = sync.OnceValue(func() []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, 480, 320))
	for y := range 320 {
		for x := range 480 {
			across, down := float64(x), float64(y)
			shade := color.RGBA{uint8(70 + y*180/320), uint8(70 + y*100/320), uint8(150 - y*40/320), 255}
			switch {
			case down > 270+14*math.Sin(across/60+2):
				shade = color.RGBA{30, 35, 60, 255}
			case down > 230+20*math.Sin(across/85):
				shade = color.RGBA{65, 60, 100, 255}
			case math.Hypot(across-310, down-195) < 52:
				shade = color.RGBA{255, 220, 130, 255}
			}
			canvas.SetRGBA(x, y, shade)
		}
	}
	var file bytes.Buffer
	png.Encode(&file, canvas) // a buffer takes any write
	return file.Bytes()
})
