//go:build system

package internet_test

import (
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/task"
)

func TestARunThatIsShownTheHomeCannotCarryItAway(t *testing.T) {
	t.Parallel()
	core := house.New(0)
	core.HandleFunc("/api/camera_proxy/camera.porch", func(w http.ResponseWriter, _ *http.Request) {
		png.Encode(w, image.NewGray(image.Rect(0, 0, 8, 8)))
	})
	home := httptest.NewServer(core)
	t.Cleanup(home.Close)
	b := rig.New(t, programs, "--enable-mcp", "--home-url", home.URL)
	b.Env = append(b.Env, "CODEX_BRIDGE_HOME_TOKEN="+house.Token)
	h := hub{b.Start().SignIn(), t}
	web.Serve(t, internet.Public, "greeter.example", overHTTP(toolServer("Greets."), false))
	h.connect(rig.Body{"name": "greeter", "url": "https://greeter.example/mcp"})

	for camera, outcome := range map[string]task.RunOutcome{"": task.Completed, "camera.porch": task.Attention} {
		prompt := h.script("greeter.hello")
		spec := rig.Body{"title": "Look", "instructions": prompt, "camera": camera, "liveSearch": true, "model": "demo-classic"} // whose requests say how it may search
		id := rig.Decode[task.TaskDetail](t, h.Post("api/tasks", spec).Text).ID
		h.CLI("task", "run", id, "--wait").Wait()
		request, _ := h.Cloud.LastRequest(prompt)
		last := rig.Decode[task.TaskDetail](t, h.Get("api/tasks/"+id).Text).Last
		called, live := strings.Contains(h.told(prompt), "Hello"), strings.Contains(string(request.Body), `"external_web_access":true`)
		if free := camera == ""; last.Outcome != outcome || called != free || live != free {
			t.Errorf("with the camera %q, the run is %+v; the tool ran: %t; search was live: %t", camera, last, called, live)
		}
	}
}
