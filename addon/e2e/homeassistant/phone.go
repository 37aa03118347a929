package homeassistant

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"codexbridge/addon/e2e/rig"
)

// Phone is registered as the companion app registers, with a push service on loopback.
type Phone struct {
	ID     string // the name of its action, such as mobile_app_phoneabc
	Pushes *Inbox // what Core sends the push service

	t       rig.T
	webhook string
}

// AddPhone registers a phone of the user's.
func (u *User) AddPhone(t rig.T) *Phone {
	t.Helper()
	name := "phone" + strings.ToLower(rand.Text()[:6])
	p := &Phone{ID: "mobile_app_" + name, Pushes: newInbox(t, "a push to "+name), t: t}
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		push, _ := io.ReadAll(r.Body)
		p.Pushes.put(push)
		w.Header().Set("Content-Type", "application/json")
		io.WriteString(w, "{}")
	}))
	t.Cleanup(service.Close)
	p.webhook = rig.Decode[rig.Body](t, u.Web(t).Post("api/mobile_app/registrations", rig.Body{
		"app_id": "test", "app_name": "Test", "app_version": "1", "device_name": name, "device_id": name,
		"manufacturer": "Test", "model": "Test", "os_name": "Android", "os_version": "16", "supports_encryption": false,
		"app_data": rig.Body{"push_token": name, "push_url": service.URL},
	}).Text)["webhook_id"].(string)
	rig.Eventually(t, "the phone's action", func() bool {
		var actions struct{ Notify rig.Body }
		u.Call(t, "get_services", nil, &actions)
		return actions.Notify[p.ID] != nil
	})
	return p
}

// Fire fires an event through the phone's webhook, as a press of a notification's button does.
func (p *Phone) Fire(eventType string, data rig.Body) {
	p.t.Helper()
	rig.NewClient(p.t, CoreURL).Post("api/webhook/"+p.webhook, rig.Body{"type": "fire_event", "data": rig.Body{"event_type": eventType, "event_data": data}})
}
