package e2e

import (
	"encoding/base64"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// webP is one grey pixel.
const webP = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"

func TestImagesGoInAndComeOut(t *testing.T) {
	b := borrowed(t)
	picture, file := string(codextest.Picture()), filepath.Join(t.TempDir(), "50% #1 café?.png")
	writeFile(t, file, picture)
	b.Cloud.Script("like this", codextest.Draw("a *red* sunset"), say("Painted."))
	chat := b.NewChat(nil)
	send := b.CLI("chat", "send", "--image", file, chat.ID, "like this")
	send.Result()
	contains(t, "the first request", string(b.Cloud.Requests()[0].Body), "data:image/png;base64,"+base64.StdEncoding.EncodeToString(codextest.Picture()))

	history := chat.History()
	made := history.Last("image")
	contains(t, "stderr", send.Stderr.String(), made.Images[0])
	equal(t, "the saved image", b.CLI("chat", "image", chat.ID, made.Images[0]).Result(), picture)
	sent := b.Get(chat.Path + "/images/" + history[0].Images[0])
	equal(t, "the sent image", []string{sent.Header.Get("Content-Type"), sent.Text}, []string{"image/png", picture})
	contains(t, "the export", chat.Export(), "*(an image)*\n\nlike this", `*Generated image (completed): a \*red\* sunset*`)

	upload := rig.Decode[transcript.Upload](t, b.Post("api/images", webP).Text)
	equal(t, "the upload", b.Get("api/images/"+upload.ID).Text, webP)
	b.Do(http.MethodGet, chat.Path+"/images/"+upload.ID, nil).Refused(http.StatusNotFound)
	b.Cloud.Script("dawdle", say("So far").Hold("never", ""))
	other := b.NewChat(nil)
	turn := other.Send("dawdle")
	other.AwaitText(turn, "answer", "So far")
	other.Submit(rig.Body{"images": []string{upload.ID}, "steer": true})
	equal(t, "a steering image with no text", other.AwaitEnd(turn, "completed").Last("user").Images, []string{upload.ID})
	requests := b.Cloud.Requests()
	contains(t, "its request", string(requests[len(requests)-1].Body), `"type":"input_image"`)

	writeFile(t, file, picture[:len(picture)/2])
	broken := b.CLI("chat", "send", "--image", file, chat.ID, "broken")
	equal(t, "exit code", broken.Wait(), 1)
	contains(t, "stderr", broken.Stderr.String(), file, "cut short")
	b.Do(http.MethodPost, "api/images", picture+strings.Repeat(" ", 10<<20)).Refused(http.StatusRequestEntityTooLarge)
	equal(t, "the chat afterwards", chat.History(), history)
}
