package task

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"codexbridge/bridge/account"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

const (
	day     = 24 * time.Hour
	chicago = "America/Chicago"
	monday  = "2027-01-04T06:00:00-06:00"
	atSeven = `"repeat": {"kind": "daily", "time": "7:00"}`
)

func TestHalfPastTwoRunsOnceADayAndQuarterHoursHaveNoDeadHour(t *testing.T) {
	for start, want := range map[string][]string{
		"2027-03-27T00:00:00+01:00": {"03-27 02:30 completed", "03-28 03:00 completed", "03-29 02:30 completed"},
		"2027-10-30T00:00:00+02:00": {"10-30 02:30 completed", "10-31 02:30 completed", "11-01 02:30 completed"},
	} {
		inWorld(t, "Europe/Berlin", start, func(w *world) {
			daily := w.add(`{"repeat": {"kind": "daily", "time": "2:30"}}`)
			w.pass(day)
			often := []string{w.add(`{"repeat": {"kind": "every", "minutes": 15}}`), w.add(`{"repeat": {"kind": "cron", "cron": "*/15 * * * *"}}`)}
			w.pass(6 * time.Hour)
			for _, id := range often {
				equal(w.t, "runs in six hours", len(w.runs(id)), 24)
				check(w.t, w.Delete(id))
			}
			w.pass(day)
			w.expect(daily, want...)
		})
	}
}

func TestAfterThreeDaysOffEachTaskFollowsItsPolicyOnce(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		var ids []string
		for i := range 16 {
			ids = append(ids, w.add(fmt.Sprintf(`{%s, "catchUp": %t}`, atSeven, i%2 == 0)))
		}
		barely := w.add(`{"repeat": {"kind": "once", "date": "2027-01-07", "time": "5:55"}}`)
		tooLate := w.add(`{"repeat": {"kind": "once", "date": "2027-01-07", "time": "5:54:59"}}`)
		w.restartAt("2027-01-07T06:00:00-06:00")
		w.restartAt("2027-01-07T06:01:00-06:00")
		w.pass(time.Hour)
		for pair := range slices.Chunk(ids, 2) {
			w.expect(pair[0], "01-04 07:00 missed", "01-06 07:00 completed", "01-07 07:00 completed")
			w.expect(pair[1], "01-04 07:00 missed", "01-07 07:00 completed")
			if reason := w.runs(pair[1])[0].Reason; !strings.Contains(reason, "3 runs") {
				w.t.Errorf("the reason is %q", reason)
			}
		}
		w.expect(barely, "01-07 05:55 completed")
		w.expect(tooLate, "01-07 05:54 missed")
	})
}

func TestABoardThatBootsWithAWrongClock(t *testing.T) {
	for boot, want := range map[string][2][]string{
		"1970-01-01T00:00:00Z":      {{"01-05 07:00 missed"}, {"01-05 07:00 completed"}},
		"2027-01-04T06:59:30-06:00": {{"01-05 07:00 missed"}, {"01-05 07:00 completed"}},
		"2036-06-01T12:00:00-05:00": {{"01-05 07:00 missed"}, {"01-05 07:00 missed", "06-01 07:00 completed"}},
	} {
		inWorld(t, chicago, monday, func(w *world) {
			ids := []string{w.add("{" + atSeven + "}"), w.add("{" + atSeven + `, "catchUp": true}`)}
			w.pass(2 * time.Hour)
			w.restartAt(boot)
			w.pass(2 * time.Minute)
			w.setClock(at("2027-01-05T12:00:00-06:00"))
			w.pass(day)
			for i, id := range ids {
				w.expect(id, slices.Concat([]string{"01-04 07:00 completed"}, want[i], []string{"01-06 07:00 completed"})...)
			}
		})
	}
}

// The copy of the store is all that a kill at that step would leave.
func TestAKillAtEachStepOfAClaimNeitherDoublesNorLosesTheRun(t *testing.T) {
	for _, c := range []struct {
		step        string
		soon, later RunOutcome
		turns       int // after a restart that comes soon
	}{
		{"due", Completed, Missed, 1}, {"claimed", Completed, Missed, 1}, {"chat made", Completed, Missed, 1}, {"waiting", Completed, Missed, 1},
		{"begun", Interrupted, Interrupted, 0}, {"ended", Completed, Completed, 0}, {"recorded", Completed, Completed, 0},
	} {
		for restart, want := range map[string]RunOutcome{"07:01": c.soon, "09:00": c.later} {
			t.Run(c.step+" "+restart, func(t *testing.T) {
				inWorld(t, chicago, monday, func(w *world) {
					id, left, db := w.add("{"+atSeven+"}"), filepath.Join(w.dir, "left"), w.DB
					step := func(name string) {
						if name == c.step {
							db.CopyTo(left)
						}
					}
					w.locked(func() { w.step = step })
					step("due")
					w.pass(time.Hour)
					step("recorded")
					w.halt()
					check(w.t, os.Rename(left, filepath.Join(w.dir, "db")))
					w.jobs, w.step = nil, func(string) {}
					for range 2 {
						w.restartAt("2027-01-04T" + restart + ":00-06:00")
					}
					w.expect(id, "01-04 07:00 "+string(want))
					equal(w.t, "turns", len(read(w, &w.jobs)), map[string]int{"07:01": c.turns}[restart])
					page, err := w.Transcripts.List(false, "")
					if err != nil || len(page.Chats) > 1 {
						w.t.Errorf("%d chats, %v", len(page.Chats), err)
					}
				})
			})
		}
	}
}

func TestALongRunSkipsTheNextAndDoesNotMoveTheInterval(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add(`{"repeat": {"kind": "every", "minutes": 10}, "instructions": "13m"}`)
		w.pass(31 * time.Minute)
		w.expect(id, "01-04 06:20 skipped", "01-04 06:10 completed", "01-04 06:30 running")
		equal(w.t, "the starts", read(w, &w.began), []time.Time{at("2027-01-04T06:10:00-06:00"), at("2027-01-04T06:30:00-06:00")})
		_, err := w.Start(id, TaskStart{})
		refused(w.t, "Run now", err, "running already")
		refused(w.t, "a rename", w.busy("default"), "is running")
		check(w.t, w.Stop(id))
		w.pass(0)
		equal(w.t, "the last outcome", w.task(id).Last.Outcome, Cancelled)
	})
}

func TestEditingPausingAndRunningByHandLeaveTheTimesAlone(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add("{" + atSeven + "}")
		for range 2 {
			_, err := w.Start(id, TaskStart{RequestID: "<the same>"})
			check(w.t, err)
			w.pass(time.Minute)
		}
		w.skew.Add(int64(time.Hour)) // it is due, and the scheduler has yet to look
		w.edit(id, func(t *TaskSpec) { t.Title, t.Instructions, t.Repeat.Time = "Renamed", "Other words.", "7am" })
		check(w.t, w.Pause(id))
		w.pass(2 * day)
		check(w.t, w.Resume(id))
		w.pass(day)
		w.expect(id, "01-04 06:00 completed", "01-04 07:00 completed", "01-07 07:00 completed")

		w.edit(id, func(t *TaskSpec) { t.Repeat = Repeat{Kind: Once, Date: "2027-01-07", Time: "8:00"} })
		w.pass(day)
		w.edit(id, func(t *TaskSpec) { t.Title = "A past one-off can be renamed" })
		equal(w.t, "runs, and whether one is left", []any{len(w.runs(id)), w.task(id).Next.IsZero()}, []any{4, true})
	})
}

func TestTheZoneFollowsCoreAndTheLastKnownOneServesWithoutIt(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add("{" + atSeven + "}")
		once := w.add(`{"repeat": {"kind": "once", "date": "2027-01-04", "time": "9:00"}}`)
		w.locked(func() { w.zone = "Asia/Tokyo" }) // where it is 21:00
		w.home.Fire("", "core_config_updated", nil)
		w.pass(time.Second)
		w.expect(id)
		w.expect(once, "01-04 09:00 missed")
		w.home.Stop()
		w.restartAt("2027-01-05T06:59:00+09:00")
		w.pass(2 * time.Minute)
		equal(w.t, "the zone", w.List().Zone, "Asia/Tokyo")
		w.expect(id, "01-05 07:00 completed")
		w.home.Start()
		w.pass(time.Minute)
		events := read(w, &w.events)
		equal(w.t, "the result, once Core is back", events[len(events)-1]["run_id"], any(w.runs(id)[0].ID))
	})
}

func TestACheckThatFindsNothingIsSilentAndOneThatKeepsFailingAlertsOnce(t *testing.T) {
	const phone = "mobile_app_phone"
	for policy, want := range map[TaskPolicy][3]int{Never: {0, 0, 0}, Problems: {0, 0, 2}, Findings: {1, 1, 3}, Always: {1, 21, 26}} {
		inWorld(t, chicago, monday, func(w *world) {
			id := w.add(fmt.Sprintf(`{"repeat": {"kind": "every", "minutes": 1}, "notify": %q, "destinations": {"to": [%q]}}`, policy, phone))
			var got [3]int
			for i, phase := range []struct {
				says string
				runs time.Duration
			}{{"A finding.", 1}, {"**nothing to report**", 20}, {"fail", 20}} {
				w.edit(id, func(t *TaskSpec) { t.Instructions = phase.says })
				w.pass(phase.runs * time.Minute)
				for _, notice := range read(w, &w.notices) {
					if slices.Contains(notice.To.To, phone) {
						got[i]++
					}
				}
			}
			equal(w.t, "notices to the phone under "+string(policy), got, want)
			notices, task := read(w, &w.notices), w.task(id)
			if last := notices[len(notices)-1]; !task.Paused || !strings.Contains(last.Text, "5 failures") || !slices.Contains(last.To.To, homeList) {
				w.t.Errorf("paused: %t, with the notice %+v", task.Paused, last)
			}
			equal(w.t, "the phone gets the pause notice under "+string(policy), slices.Contains(notices[len(notices)-1].To.To, phone), policy != Never)
			inbox, _ := w.Transcripts.Inbox(nil)
			archive, _ := w.Transcripts.List(true, "")
			equal(w.t, "runs, unread chats and archived ones", []int{len(w.runs(id)), len(inbox), len(archive.Chats)}, []int{26, 6, 20})
		})
	}
}

func TestRunsAreSkippedWhileTheAllowanceIsUsedUp(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		w.locked(func() {
			w.usage.Windows = []account.Window{{UsedPercent: 100, ResetsAt: at("2027-01-10T18:00:00Z")}}
		})
		id := w.add("{" + atSeven + `, "notify": "problems", "destinations": {"to": ["list"]}}`)
		w.pass(8 * day)
		runs := w.runs(id)
		equal(w.t, "the seventh run", runs[6].Reason, "The account's allowance is used up until 12:00 on 10 Jan.")
		equal(w.t, "outcomes", []RunOutcome{runs[6].Outcome, runs[7].Outcome}, []RunOutcome{Skipped, Completed})
		equal(w.t, "turns and notices", []int{len(read(w, &w.jobs)), len(read(w, &w.notices))}, []int{1, 1})
	})
}

func TestATaskOutlivesItsWorkspaceAndItsChat(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		_, err := w.Transcripts.Create(transcript.Chat{ID: "mine", Title: "Mine"})
		check(w.t, err)
		inGarden := w.add("{" + atSeven + `, "workspace": "garden", "instructions": "refuse"}`)
		inChat := w.add("{" + atSeven + `, "chat": "mine", "instructions": "Nothing to report."}`)
		_, err = w.Workspaces.Rename("garden", "yard")
		check(w.t, err)
		w.pass(day)
		equal(w.t, "the workspace", w.task(inGarden).Workspace, "yard")
		page, _ := w.Transcripts.List(false, "")
		if len(page.Chats) != 1 || page.Chats[0].Unread || w.task(inGarden).Last.Code != "signed_out" {
			w.t.Errorf("a quiet run and a refused one left the chats %+v", page.Chats)
		}

		check(w.t, cmp.Or(w.Workspaces.Delete("yard"), w.Transcripts.Remove("mine")))
		equal(w.t, "the problem, before any run", w.task(inChat).Problem, errNoChat.Message)
		w.pass(3 * day)
		w.expect(inGarden, "01-04 07:00 failed")
		w.expect(inChat, "01-04 07:00 nothing_to_report", "01-05 07:00 failed")
		refused(w.t, "Resume", w.Resume(inChat), "no longer exists")
		w.edit(inChat, func(t *TaskSpec) { t.Chat = "" })
		check(w.t, w.Resume(inChat))
		w.pass(day)
		equal(w.t, "the last outcome", w.task(inChat).Last.Outcome, Quiet)
	})
}

func TestHistoryIsBoundedAndABusyTaskDoesNotCrowdOutARareOne(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		fill := func(id string, runs int) {
			check(w.t, w.with(id, func(d *draft) error {
				for i := range runs {
					d.end(ending{ID: fmt.Sprint(i), Outcome: Cancelled}, w.time())
				}
				return w.DB.Update(func(tx store.Tx) error { return write(tx, []*draft{d}) })
			}))
		}
		rare, busy, gone := w.add("{}"), w.add("{}"), w.add("{}")
		fill(rare, 3)
		fill(busy, 5100)
		fill(gone, 200)
		check(w.t, w.Delete(gone))
		equal(w.t, "the kept runs", []any{len(w.runs(rare)), len(w.runs(busy)), w.runs(busy)[0].ID}, []any{3, 200, "4900"})
		for range 24 {
			fill(w.add("{}"), 200)
		}
		equal(w.t, "the kept runs, with 5,003 in all", []int{len(w.runs(rare)), len(w.runs(busy))}, []int{0, 200})
	})
}
