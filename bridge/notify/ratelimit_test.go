package notify

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// recordRequests answers each channel request with respond, and returns a function that lists the request times.
func (r *rig) recordRequests(respond func(index int) http.HandlerFunc) (listTimes func() []time.Time) {
	var times []time.Time
	r.web = func(w http.ResponseWriter, request *http.Request) {
		r.locked(func() {
			respond(len(times))(w, request)
			times = append(times, time.Now())
		})
	}
	return func() (copied []time.Time) {
		r.locked(func() { copied = slices.Clone(times) })
		return copied
	}
}

func acceptRequest(int) http.HandlerFunc { return answer(http.StatusOK, `{"id":"1"}`) }

func TestNtfyServerGetsUnder250MessagesInAnyDay(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		listTimes := r.recordRequests(acceptRequest)
		r.add(NewChannel{Kind: Ntfy, Name: "first", URL: "first"})
		r.add(NewChannel{Kind: Ntfy, Name: "second", URL: "https://NTFY.sh:443/second"})
		for range 7 {
			for range 25 {
				r.Send(Notice{Summary: "Hello.", To: to("first", "second")})
			}
			pass(4 * time.Hour)
			r.simulateCrash()
		}
		times := listTimes()
		maxCount := 0
		for index, start := range times {
			end, _ := slices.BinarySearchFunc(times, start.Add(24*time.Hour), time.Time.Compare)
			maxCount = max(maxCount, end-index)
		}
		if maxCount < 200 || maxCount >= 250 {
			t.Errorf("the server got %d messages in 24 hours, expected 200 to 249", maxCount)
		}
	})
}

func TestNtfyLimitAppliesToTestNoticesPerServer(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.recordRequests(acceptRequest)
		r.add(NewChannel{Kind: Ntfy, Name: "public", URL: "topic"})
		r.add(NewChannel{Kind: Ntfy, Name: "private", URL: topicLink})
		for range burst {
			check(t, r.Test(t.Context(), "public"))
		}
		if err := r.Test(t.Context(), "public"); err == nil || !strings.Contains(err.Error(), "one every 7 minutes") {
			t.Errorf("the test after the burst returned %v, expected the rate limit", err)
		}
		check(t, r.Test(t.Context(), "private"))
	})
}

func TestRetryDelayIsSharedByChannelsAndSurvivesCrash(t *testing.T) {
	// A synctest clock starts at 2000-01-01T00:00:00Z, and the first request is made one minute later.
	for name, testCase := range map[string]struct {
		header, body  string
		expectedDelay time.Duration
	}{
		"seconds":     {"7200", `{}`, 2 * time.Hour},
		"HTTP date":   {"Sat, 01 Jan 2000 00:31:00 GMT", `{}`, 30 * time.Minute},
		"daily quota": {"", `{"code":42908,"error":"limit reached"}`, 24*time.Hour - time.Minute},
		"no delay":    {"", `{"code":42901,"error":"limit reached"}`, time.Minute},
		"excessive":   {"", `{"retry_after":1e30}`, 24 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, r *rig) {
				listTimes := r.recordRequests(func(index int) http.HandlerFunc {
					if index > 0 {
						return acceptRequest(index)
					}
					return func(w http.ResponseWriter, request *http.Request) {
						w.Header().Set("Retry-After", testCase.header)
						answer(http.StatusTooManyRequests, testCase.body)(w, request)
					}
				})
				r.add(NewChannel{Kind: Ntfy, Name: "first", URL: "first"})
				r.add(NewChannel{Kind: Ntfy, Name: "second", URL: "second"})
				r.enqueueNotice(Notice{Summary: "Hello.", To: to("first")})
				r.last(Pending, "429")
				r.enqueueNotice(Notice{Summary: "Hello.", To: to("second")})
				r.last(Pending, "nothing is sent to it for another")
				r.simulateCrash()
				pass(25 * time.Hour)

				var delays []time.Duration
				times := listTimes()
				for _, requestTime := range times[1:] {
					delays = append(delays, requestTime.Sub(times[0]))
				}
				equal(t, "the delays after the 429 response", delays, []time.Duration{testCase.expectedDelay, testCase.expectedDelay})
				equal(t, "the statuses", r.listStatuses(), []DeliveryStatus{Sent, Sent})
			})
		})
	}
}
