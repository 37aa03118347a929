package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/account"
	"codexbridge/bridge/codex/codextest"
)

var otherAccount = codextest.Account{ID: "other", Email: "other@example.com", Plan: "pro"}

func awaitAccount(t *testing.T, tab *rig.Stream, state account.State) account.Account {
	t.Helper()
	return tab.Await("the account to be "+string(state), func(v rig.View) bool { return v.Account.State == state }).Account
}

// usage gives the known windows by their minutes.
func usage(v rig.View) map[int]account.Window {
	windows := map[int]account.Window{}
	for _, window := range v.Account.Usage.Windows {
		windows[window.Minutes] = window
	}
	return windows
}

func expectSignedOut(t *testing.T, b *rig.Bridge, chat *rig.Chat) {
	t.Helper()
	equal(t, "signed in", b.Status().SignedIn, false)
	refusal := b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"requestId": "refused", "text": "signed out"}).Refused(http.StatusConflict)
	equal(t, "code", refusal.Code, "signed_out")
}

func TestDeviceLoginShowsItsCodeThenTheAccount(t *testing.T) {
	b := prepared(t).Start()
	b.Cloud.SetLogin(codextest.LoginManual)
	chat := b.NewChat(nil)
	awaitAccount(t, chat.Stream, "signedOut")
	expectSignedOut(t, b, chat)

	login := rig.Decode[account.Account](t, b.Post("api/account/login", nil).Text).Login
	equal(t, "login", login, &account.Login{URL: b.Cloud.URL + "/codex/device", Code: codextest.UserCode})
	equal(t, "another tab's login", awaitAccount(t, b.Stream(), "signingIn").Login, login)
	b.Cloud.ApproveLogin()

	signed := chat.Await("the account and its models", func(v rig.View) bool {
		return v.Account.State == "signedIn" && len(v.Account.Models) == len(codextest.DefaultModels)
	}).Account
	equal(t, "who", signed.Email+" "+signed.Plan, "demo@example.com plus")
	equal(t, "login", signed.Login, nil)
	for i, want := range codextest.DefaultModels {
		got := signed.Models[i]
		equal(t, "model", []any{got.ID, got.Name, got.Default, got.DefaultEffort, len(got.Efforts)}, []any{want.ID, want.Name, i == 0, want.Efforts[0], len(want.Efforts)})
	}
	chat.Ask("hello")
	equal(t, "prompts", prompts(b), []string{"hello"})
}

func TestLoginCanBeCancelledAndBegunAgain(t *testing.T) {
	b := prepared(t).Start()
	b.Cloud.SetLogin(codextest.LoginManual)
	tab := b.Stream()
	waiting := b.CLI("login")
	awaitAccount(t, tab, "signingIn")
	waiting.AwaitOutput(codextest.UserCode)

	b.Delete("api/account/login")
	cancelled := awaitAccount(t, tab, "signedOut")
	equal(t, "login", cancelled.Login, nil)
	equal(t, "problem", cancelled.Problem, nil)
	equal(t, "exit code of the waiting login", waiting.Wait(), 1)

	b.Post("api/account/login", nil)
	b.Cloud.ApproveLogin()
	awaitAccount(t, tab, "signedIn")
	equal(t, "completed logins", b.Cloud.Counts().Logins, 1)
}

func TestDeviceLoginSwitchedOffNamesTheSetting(t *testing.T) {
	b := prepared(t).Start()
	b.Cloud.SetLogin(codextest.LoginDisabled)
	tab := b.Stream()
	login := b.CLI("login")
	equal(t, "exit code", login.Wait(), 1)
	problem := tab.Await("the problem", func(v rig.View) bool { return v.Account.Problem != nil }).Account.Problem
	equal(t, "code", problem.Code, "device_login_disabled")
	contains(t, "the message", strings.ToLower(problem.Message), "chatgpt", "security", "device code")
	contains(t, "the command's message", login.Stderr.String(), problem.Message)

	b.Cloud.SetLogin(codextest.LoginAutomatic)
	b.SignIn()
	equal(t, "the problem after a retry", awaitAccount(t, tab, "signedIn").Problem, nil)
}

func TestSignOutForgetsTheLoginAndKeepsTheChats(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	before := chat.Ask("before")
	b.Post("api/account/logout", nil)

	out := awaitAccount(t, chat.Stream, "signedOut")
	equal(t, "email", out.Email, "")
	equal(t, "usage", out.Usage.Windows, nil)
	equal(t, "the login file is there", exists(b.Path("codex/auth.json")), false)
	equal(t, "revocations", b.Cloud.Counts().Revocations, 1)
	expectSignedOut(t, b, chat)
	equal(t, "history", chat.History(), before)

	b.SignIn()
	equal(t, "notices under the same account", chat.Ask("after").Of("notice"), nil)
	equal(t, "thread", lastRequest(t, b, "after").Thread, lastRequest(t, b, "before").Thread)
}

func TestAnotherAccountIsSentNoHistory(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	chat.Ask("a private matter")
	b.CLI("logout").Result()
	b.Cloud.SetAccount(otherAccount)
	b.SignIn()

	contains(t, "the notice", chat.Ask("a fresh start").Last("notice").Text, "account")
	equal(t, "notices in the turn after", chat.Ask("going on").Of("notice"), nil)
	request := lastRequest(t, b, "going on")
	equal(t, "account", request.Account, otherAccount.ID)
	contains(t, "what the model remembers", string(request.Body), "a fresh start")
	lacks(t, "what the model remembers", string(request.Body), "a private matter")
	contains(t, "the export", chat.Export(), "a private matter")
}

func TestTurnUnderWayDoesNotCrossToAnotherAccount(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("a private matter", say("One ").Hold("switched", "moment."), run("ls"), say("Done."))
	chat := b.NewChat(nil)
	turn := chat.Send("a private matter")
	chat.AwaitText(turn, "answer", "One ")
	b.CLI("logout").Result()
	b.Cloud.SetAccount(otherAccount)
	b.SignIn()
	b.Cloud.Release("switched")

	chat.Await("the turn's end", func(v rig.View) bool { return len(v.Items.Of("end")) > 0 })
	chat.Ask("a fresh start")
	for _, request := range b.Cloud.Requests() {
		if request.Account != codextest.DefaultAccount.ID {
			lacks(t, "a request under the new account", string(request.Body), "a private matter")
		}
	}
}

func TestExpiredTokenIsRefreshedUnnoticed(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	chat.Ask("before")
	b.Cloud.ExpireTokens(false)
	equal(t, "notices", chat.Ask("after").Of("notice"), nil)
	equal(t, "refreshed", b.Cloud.Counts().Refreshes > 0, true)
	equal(t, "signed in", b.Status().SignedIn, true)
}

func TestRefusedRefreshAsThreeTurnsStartKeepsEveryPrompt(t *testing.T) {
	b := signedIn(t)
	// Each turn's second model request is the first to meet the expired token.
	b.Cloud.Script("doomed", codextest.Wait("expired"), run("ls"), say("Too late."))
	texts := numbered("doomed %d", 3)
	var chats []*rig.Chat
	var turns, followers []string
	for _, text := range texts {
		chat := b.NewChat(nil)
		chats, turns, followers = append(chats, chat), append(turns, chat.Send(text)), append(followers, chat.Send("follower"))
	}
	rig.Eventually(t, "three turns to start", func() bool { return len(prompts(b)) == 3 })
	b.Cloud.ExpireTokens(true)
	b.Cloud.Release("expired")

	for i, chat := range chats {
		turn := chat.AwaitEnd(turns[i], "failed")
		equal(t, "code", turn.Last("end").Code, "signed_out")
		equal(t, "prompt", turn.Last("user").Text, texts[i])
		equal(t, "notices beside the account's own", turn.Of("notice"), nil)
		chat.Await("the pause", paused)
		equal(t, "the queue", queued(b, chat), []string{"follower"})
	}
	awaitAccount(t, chats[0].Stream, "expired")
	expectSignedOut(t, b, chats[0])
	lacks(t, "the prompts", strings.Join(prompts(b), "\n"), "follower")

	b.SignIn()
	for i, chat := range chats {
		b.Post(chat.Path+"/resume", nil)
		chat.AwaitEnd(followers[i], "completed")
	}
	if refreshes := b.Cloud.Counts().Refreshes; refreshes > len(chats) {
		t.Errorf("%d refreshes for %d turns: something loops", refreshes, len(chats))
	}
}

func TestUsageIsUnknownUntilReportedAndNeverZeroed(t *testing.T) {
	b := prepared(t)
	b.Cloud.SetUsage()
	chat := b.Start().SignIn().NewChat(nil)
	chat.Ask("with no figures")
	equal(t, "windows", usage(b.Stream().View()), nil)

	reset := time.Now().Add(time.Hour).Truncate(time.Second)
	b.Cloud.SetUsage(codextest.Window{Minutes: 300, UsedPercent: 0, ResetsAt: reset}, codextest.Window{Minutes: 10080, UsedPercent: 61, ResetsAt: reset.Add(time.Hour)})
	chat.Ask("with both")
	known := usage(chat.Await("both windows", func(v rig.View) bool { return len(usage(v)) == 2 }))
	equal(t, "windows", known, map[int]account.Window{
		300:   {Minutes: 300, UsedPercent: 0, ResetsAt: reset},
		10080: {Minutes: 10080, UsedPercent: 61, ResetsAt: reset.Add(time.Hour)},
	})

	b.Cloud.SetUsage()
	chat.Ask("with no figures again")
	equal(t, "windows after a silent response", usage(b.Stream().View()), known)
}
