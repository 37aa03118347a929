package transcript

import (
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/store"
)

func TestDraftIsOneUsersAndLastsSevenDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := opened(t)
		expect := func(user, want string) {
			t.Helper()
			if draft, err := s.Draft("c", user); err != nil || draft.Text != want {
				t.Errorf("the %s user's draft is %q (%v), want %q", user, draft.Text, err, want)
			}
		}
		must(t, s.SetDraft("c", "first", Draft{Text: "early"}))
		time.Sleep(draftLife - time.Hour)
		expect("second", "")
		must(t, s.SetDraft("c", "second", Draft{Text: "late"}))
		expect("first", "early")

		time.Sleep(2 * time.Hour)
		expect("first", "")
		must(t, s.Expire())
		expect("second", "late")
		must(t, s.db.View(func(tx store.Tx) error {
			if drafts.Any(tx, "c/first") {
				t.Error("the old draft is still stored")
			}
			return nil
		}))
	})
}
