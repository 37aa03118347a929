package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/transcript"
)

// An exchange is one message and the turn that answers it.
type exchange struct {
	*client
	*printer
	chat     string
	message  chat.NewMessage
	prompter *prompter

	sent, queued bool
	turn         string // empty until it has begun
	paused       string
	open         []ask.Request
}

func newExchange(c *client, cmd *cobra.Command, id string, message chat.NewMessage, asJSON bool) *exchange {
	message.RequestID = uuid.NewString()
	p := newPrinter(cmd.OutOrStdout(), cmd.ErrOrStderr(), asJSON)
	return &exchange{client: c, printer: p, chat: strings.TrimSpace(id), message: message, prompter: newPrompter(cmd.Context(), c, cmd.InOrStdin(), p.log)}
}

func (x *exchange) run(ctx context.Context) error {
	err := x.follow(ctx, x.chat, func(e api.Event) error { return x.visit(ctx, e) })
	if err == nil { // it has been read, so it need not wait in the inbox
		x.do(ctx, http.MethodPatch, chatPath(x.chat), chat.Options{Unread: new(false)}, nil)
	}
	if ctx.Err() == nil || !x.sent {
		return err
	}
	// Interrupted: take the message back if it still waits, and otherwise stop its turn.
	ctx = context.WithoutCancel(ctx)
	if x.do(ctx, http.MethodDelete, chatPath(x.chat, "queue", x.message.RequestID), nil, nil) == nil {
		return errors.New("the message was withdrawn")
	}
	return cmp.Or(x.do(ctx, http.MethodPost, chatPath(x.chat, "stop"), nil, nil), errors.New("the turn was stopped"))
}

func (x *exchange) visit(ctx context.Context, e api.Event) (err error) {
	switch {
	case e.Transcript != nil && !x.sent:
		x.sent = true
		x.noteChat(e.Transcript.Chat)
		return x.do(ctx, http.MethodPost, chatPath(x.chat, "messages"), x.message, nil)
	case e.Transcript != nil:
		x.noteChat(e.Transcript.Chat)
		err = cmp.Or(x.catchUp(ctx, e.Transcript.ItemPage), x.noteQueue(e.Transcript.Queue))
	case e.Item != nil:
		err = x.show(*e.Item)
	case e.Delta != nil:
		return x.delta(*e.Delta)
	case e.Queue != nil:
		err = x.noteQueue(e.Queue)
	case e.Chat != nil && e.Chat.ID == x.chat:
		x.noteChat(*e.Chat)
	case e.Removed != "" && e.Removed == x.chat:
		return errors.New("the chat was deleted")
	case e.Requests != nil:
		x.open = e.Requests
	}
	if err == nil && x.queued && x.paused != "" {
		return fmt.Errorf("the message waits in a paused queue, until `codex-bridge chat resume %s`. %s", x.chat, x.paused)
	}
	if x.turn != "" {
		x.prompter.show(x.chat, x.open)
	}
	return err
}

// catchUp shows what a dropped stream missed.
func (x *exchange) catchUp(ctx context.Context, page transcript.ItemPage) (err error) {
	items := page.Items
	for page.More && !slices.ContainsFunc(page.Items, x.isOurs) {
		path := fmt.Sprint(chatPath(x.chat, "items"), "?before=", page.Items[0].Seq)
		if page, err = fetch[transcript.ItemPage](ctx, x.client, http.MethodGet, path, nil); err != nil {
			return err
		}
		items = append(page.Items, items...)
	}
	for i := 0; i < len(items) && err == nil; i++ {
		err = x.show(items[i])
	}
	return err
}

// noteChat overlooks a pause while a turn runs, since a message can still steer that.
func (x *exchange) noteChat(now transcript.Chat) {
	if x.paused = now.Paused; now.State == transcript.Busy {
		x.paused = ""
	}
}

func (x *exchange) noteQueue(queue []transcript.Message) error {
	was := x.queued
	x.queued = slices.ContainsFunc(queue, func(m transcript.Message) bool { return m.ID == x.message.RequestID })
	if was && !x.queued && x.turn == "" {
		return errors.New("the message was removed from the queue")
	}
	if x.queued && !was && !x.message.Steer {
		fmt.Fprintln(x.log, "Waiting for another turn to end.")
	}
	return nil
}

// isOurs reports whether the item is our message, which began a turn or steered one.
func (x *exchange) isOurs(item transcript.Item) bool {
	return item.Kind == transcript.User && cmp.Or(item.Message, item.Turn) == x.message.RequestID
}

func (x *exchange) show(item transcript.Item) error {
	if x.isOurs(item) {
		x.turn = item.Turn
	}
	if item.Turn != x.turn {
		return nil
	}
	switch err := x.item(item); {
	case err != nil || item.Kind != transcript.End:
		return err
	case item.Status != transcript.Completed:
		return errors.New(item.Ending())
	}
	return errDone
}
