package notify

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

func TestEachDestinationIsToldOnlyWhatItMay(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		notice := Notice{Key: "task", Summary: "A task has finished.", Title: "Check\nthe <b>doors", Text: "clear_notification", Chat: "c1"}
		const link = "/app/local_codex_bridge/chat/c1"

		notice.To = Destinations{To: []string{listID, listID}, Text: true}
		r.Send(notice)
		equal(t, "the list's entry", r.only(), call{Action: "create", ID: "codex-task", Title: "Codex", Message: "A task has finished.\n\n[Open in Codex](<" + link + ">)"})

		want := call{Action: pixel, Title: "Check the ＜b>doors", Message: "A task has finished."}
		want.Data.Tag, want.Data.URL, want.Data.ClickAction = "codex-task", link, link
		notice.To = to(pixel)
		r.Send(notice)
		equal(t, "the push without text", r.only(), want)

		notice.To.Text, want.Message = true, "A task has finished.\n\nclear_notification"
		r.Send(notice)
		equal(t, "the push with text", r.only(), want)

		r.Send(Notice{Summary: "To nobody."})
		equal(t, "calls with no destination", r.taken(), nil)
	})
}

func TestANoticeWaitsOutARestartOfCore(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.home.Stop()
		pass(time.Second)
		r.Send(Notice{Summary: "Hello.", To: to(pixel)})
		r.last(Pending, "no connection to Home Assistant")

		r.locked(func() { r.running = false }) // its phones have yet to load
		r.home.Start()
		pass(time.Minute)
		r.last(Pending, "still starting")

		r.locked(func() { r.running = true })
		pass(5 * time.Minute)
		r.only()
		r.last(Sent, "")
	})
}

func TestFailuresAreKeptAcrossARestart(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.Send(Notice{Summary: "Hello.", To: to("mobile_app_sold")})
		r.last(Failed, "renamed or removed")
		r.Send(Notice{Summary: "Hello.", To: to("removed")})
		r.last(Failed, "no channel named removed")

		r.add(NewChannel{Kind: Ntfy, URL: topicLink})
		r.web = answer(http.StatusServiceUnavailable, "")
		r.Send(Notice{Summary: "Hello.", To: to("ntfy")})
		r.last(Pending, "503")
		r.restart()
		r.last(Failed, "stopped before")
		equal(t, "deliveries", len(r.Overview().Deliveries), 3)
	})
}

func TestRetriesFollowEachServicesRules(t *testing.T) {
	for name, c := range map[string]struct {
		channel  NewChannel
		status   int
		body     string
		attempts int32 // at two notices, two hours apart
		reason   string
	}{
		"a server that stays down":   {NewChannel{Kind: Ntfy, URL: topicLink}, 500, "", 22, "500: Internal Server Error"},
		"a protected topic":          {NewChannel{Kind: Ntfy, URL: topicLink}, 403, `{"error":"forbidden"}`, 2, "403: forbidden"},
		"some other server":          {NewChannel{Kind: Ntfy, URL: topicLink}, 200, "<html>", 2, "not as ntfy does"},
		"a redirect":                 {NewChannel{Kind: Ntfy, URL: topicLink}, 308, "", 2, "not followed"},
		"Pushover's month is spent":  {NewChannel{Kind: Pushover, Token: appToken, User: userKey}, 429, `{"status":0,"errors":["over quota"]}`, 2, "over quota"},
		"Discord asks for long rest": {NewChannel{Kind: Discord, URL: webhook}, 429, `{"message":"Slow down.","retry_after":1999.5}`, 6, "429: Slow down."},
		"a deleted webhook":          {NewChannel{Kind: Discord, URL: webhook}, 404, `{"message":"Unknown Webhook"}`, 1, "no longer knows"},
	} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, r *rig) {
				var attempts atomic.Int32
				r.web = func(w http.ResponseWriter, request *http.Request) {
					attempts.Add(1)
					w.Header().Set("Location", "https://elsewhere.example/")
					answer(c.status, c.body)(w, request)
				}
				r.add(c.channel)
				for range 2 {
					r.Send(Notice{Summary: "Hello.", To: to(string(c.channel.Kind))})
					pass(2 * time.Hour)
					r.last(Failed, c.reason)
				}
				equal(t, "attempts", attempts.Load(), c.attempts)
			})
		})
	}
}

func TestADestinationThatIsDownHoldsUpNoOther(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.add(NewChannel{Kind: Discord, URL: webhook})
		r.web = answer(http.StatusBadGateway, "")
		for range 3 {
			r.Send(Notice{Summary: "Hello.", To: to("discord", pixel)})
			r.only()
		}
	})
}

func TestALinkOfItsOwnIsKeptFromTheListAndTheDeliveries(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		const link = "https://desk.example/#pair=secret"
		r.add(NewChannel{Kind: Ntfy, URL: topicLink})
		r.web = answer(http.StatusBadRequest, `{"error":"bad link `+link+`"}`)
		r.Send(Notice{Summary: "Hello.", Link: link, To: to(pixel)})
		equal(t, "the phone's link", r.only().Data.URL, link)
		r.Send(Notice{Summary: "Hello.", Link: link, To: to(listID, "ntfy")})
		equal(t, "the list's entry", r.only().Message, "Hello.")
		r.last(Failed, "bad link [redacted]")
	})
}

func TestAFloodIsBoundedAndSparesThePhonesAllowance(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		for range 3 {
			for range 40 {
				r.Send(Notice{Summary: "Hello.", To: to(pixel)})
			}
			pass(time.Hour + time.Second)
		}
		equal(t, "pushes in three hours", len(r.taken()), burst+3*10)
		statuses := map[DeliveryStatus]int{}
		for _, d := range r.Overview().Deliveries {
			statuses[d.Status]++
		}
		if statuses[Pending] > maxQueued+1 || statuses[Failed] == 0 || len(r.Overview().Deliveries) != maxDeliveries {
			t.Errorf("the deliveries are %v", statuses)
		}
	})
}

func TestOnlyATasksNewestNoticeWaits(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.home.Stop()
		for run := range 5 {
			pass(time.Second)
			r.Send(Notice{Key: "task", Summary: fmt.Sprint(run), To: to(pixel)})
		}
		r.home.Start()
		pass(time.Minute)
		calls := r.taken()
		if len(calls) != 2 || calls[1].Message != "4" || r.Overview().Deliveries[1].Status != Dropped {
			t.Errorf("want the one under way and the newest, got %+v", calls)
		}
	})
}
