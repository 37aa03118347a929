package notify

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"codexbridge/bridge/store"
)

func (r *rig) enqueueNotice(notice Notice) {
	r.t.Helper()
	check(r.t, r.DB.Update(func(tx store.Tx) error { return r.Enqueue(tx, notice) }))
}

// simulateCrash restarts the service on a copy of the database that lacks every write of the shutdown.
func (r *rig) simulateCrash() {
	r.t.Helper()
	path := filepath.Join(r.t.TempDir(), "crashed.db")
	check(r.t, r.DB.CopyTo(path))
	r.stop()
	db, err := store.Open(path)
	check(r.t, err)
	r.t.Cleanup(func() { db.Close() })
	r.start(db)
}

func (r *rig) listPending() (pending []pendingNotice) {
	r.t.Helper()
	check(r.t, r.DB.View(func(tx store.Tx) (err error) {
		pending, err = pendingBucket.All(tx, "")
		return err
	}))
	return pending
}

func (r *rig) listStatuses() (statuses []DeliveryStatus) {
	for _, delivery := range r.Overview().Deliveries {
		statuses = append(statuses, delivery.Status)
	}
	return statuses
}

var restartMethods = map[string]func(*rig){"shutdown": (*rig).restart, "crash": (*rig).simulateCrash}

func TestPendingNoticesAreDeliveredOnceAfterRestart(t *testing.T) {
	for name, restart := range restartMethods {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, r *rig) {
				r.home.Stop()
				pass(time.Second)
				r.enqueueNotice(Notice{Key: "a", Summary: "First.", Text: "Included.", To: Destinations{To: []string{pixel}, Text: true}})
				r.enqueueNotice(Notice{Key: "b", Summary: "Second.", Text: "Excluded.", To: to(pixel)})
				equal(t, "the stored text without Destinations.Text", r.listPending()[1].Text, "")
				pass(58 * time.Minute) // the retry period restarts with the service
				restart(r)
				pass(10 * time.Minute)
				equal(t, "the statuses after the restart", r.listStatuses(), []DeliveryStatus{Pending, Pending})

				r.home.Start()
				pass(15 * time.Minute)
				restart(r)
				var messages []string
				for _, pushed := range r.taken() {
					messages = append(messages, pushed.Message)
				}
				equal(t, "the messages", messages, []string{"First.\n\nIncluded.", "Second."})
				equal(t, "the final statuses", r.listStatuses(), []DeliveryStatus{Sent, Sent})
				equal(t, "the stored notices", r.listPending(), nil)
			})
		})
	}
}

func TestRolledBackNoticeIsNotDelivered(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.DB.Update(func(tx store.Tx) error {
			check(t, r.Enqueue(tx, Notice{Summary: "Hello.", To: to(pixel)}))
			return errors.New("roll back")
		})
		equal(t, "the calls", r.taken(), nil)
	})
}

func TestStoredNoticesAreBoundedAndExpire(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.home.Stop()
		for index := range maxQueued + 10 {
			pass(time.Second)
			r.enqueueNotice(Notice{Key: fmt.Sprint(index), Summary: "Hello.", To: to(listID)})
		}
		pass(time.Minute)
		equal(t, "the stored notices, with the one in flight", len(r.listPending()), maxQueued+1)
		pass(2 * time.Hour)
		equal(t, "the stored notices after the retry period", r.listPending(), nil)
	})
}

const deletedChatID = "deleted"

func TestPendingNoticeLosesTheTextOfADeletedChat(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.home.Stop()
		pass(time.Second)
		withText := Destinations{To: []string{pixel}, Text: true}
		r.enqueueNotice(Notice{Summary: "First.", Text: "Kept.", Chat: "existing", To: withText})
		r.enqueueNotice(Notice{Summary: "Second.", Text: "Purged.", Chat: deletedChatID, To: withText})
		check(t, r.PurgeDeletedChats())
		stored := r.listPending()
		equal(t, "the stored texts", []string{stored[0].Text, stored[1].Text}, []string{"Kept.", ""})

		r.home.Start()
		pass(15 * time.Minute)
		var messages []string
		for _, pushed := range r.taken() {
			messages = append(messages, pushed.Message)
		}
		equal(t, "the messages", messages, []string{"First.\n\nKept.", "Second."})
	})
}
