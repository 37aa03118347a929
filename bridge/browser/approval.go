package browser

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
)

// The prefixes of a chat's grants, each followed by a normalized site.
const (
	visitGrantPrefix = "browser-visit:"
	inputGrantPrefix = "browser-input:"
)

// inputArguments are the arguments of a tool that acts on an element.
type inputArguments interface {
	arguments
	getTarget() Target
	// describeInput returns the tool's name and the start of an approval's title, or two empty strings if the action only follows a link.
	describeInput(element finding) (toolName, title string)
}

func (in Target) getTarget() Target { return in }

func (Target) describeInput(finding) (toolName, title string) { return "", "" }

// describeInput treats every real click as a submission, since a handler on any element can submit a form.
func (in clickArguments) describeInput(element finding) (toolName, title string) {
	if element.Followable && !in.Confirm {
		return "", ""
	}
	return "click", "Click " + element.Name
}

func (in typeArguments) describeInput(element finding) (toolName, title string) {
	if in.Submit {
		return "type", "Type into " + element.Name + " and submit it"
	}
	return "type", "Type into " + element.Name
}

func (selectArguments) describeInput(element finding) (toolName, title string) {
	return "select", "Choose from " + element.Name
}

// loadPermittedSites returns the sites that the user has named in the chat or approved for it.
func loadPermittedSites(call *tools.Call) (map[string]bool, error) {
	trust, err := call.Host.Trust(nil)
	if err != nil {
		return nil, fmt.Errorf("read the chat's grants: %w", err)
	}
	texts, err := call.ListUserTexts()
	if err != nil {
		return nil, fmt.Errorf("read the user's messages: %w", err)
	}
	sites := map[string]bool{}
	for _, site := range trust.ListGrants(visitGrantPrefix) {
		sites[site] = true
	}
	for _, text := range texts {
		for _, site := range findNamedSites(text) {
			sites[site] = true
		}
	}
	return sites, nil
}

// authorizeVisit returns nil if the chat may load address. It asks at the first visit to a site that
// the user has not named, unless preapproved says that the user has just approved that address.
func authorizeVisit(ctx context.Context, call *tools.Call, address string, preapproved bool) error {
	if call.FullAuto {
		return nil
	}
	site := parseSite(address)
	permittedSites, err := loadPermittedSites(call)
	if err != nil {
		return err
	}
	if permittedSites[site] {
		return nil
	}
	if !preapproved {
		_, err := requestApproval(ctx, call, ask.Request{
			Title: "Open " + site, Tool: "navigate", Arguments: formatURLArgument(address), Offers: []ask.Decision{ask.Accept, ask.Decline},
			Notes: []string{"You have not named this site in this chat. If you allow it, later visits in this chat do not ask."},
		})
		if err != nil {
			return err
		}
	}
	return saveGrant(call, visitGrantPrefix+site)
}

// authorizeNavigation returns nil if a navigation that the gate holds may proceed.
func authorizeNavigation(ctx context.Context, s *session, call *tools.Call, navigation *pausedNavigation) error {
	address := navigation.Request.URL
	if !s.gate.isUnapprovedSubmission(navigation) {
		return authorizeVisit(ctx, call, address, false)
	}
	site := parseSite(address)
	_, err := requestApproval(ctx, call, ask.Request{
		Title: "Submit a form to " + site, Tool: "navigate", Arguments: formatURLArgument(address), Offers: []ask.Decision{ask.Accept, ask.Decline},
		Notes: []string{"The page is sending a form to this address."},
	})
	if err != nil {
		return err
	}
	return authorizeVisit(ctx, call, address, true)
}

// authorizeInput returns a nil error if the input may proceed. With followOnly the caller must
// dispatch no event to the page: the element is a link or a summary, and nobody was asked.
func authorizeInput(ctx context.Context, s *session, call *tools.Call, in inputArguments, timeout time.Duration) (followOnly bool, err error) {
	if call.FullAuto {
		return false, nil
	}
	if s == nil {
		return false, errClosed
	}
	element, err := s.describeElement(ctx, in.getTarget().Element, timeout)
	if err != nil {
		return false, err
	}
	toolName, title := in.describeInput(element)
	if toolName == "" {
		s.gate.setInputSite("")
		return true, nil
	}
	site := parseSite(element.Address)
	trust, err := call.Host.Trust(nil)
	if err != nil {
		return false, fmt.Errorf("read the chat's grants: %w", err)
	}
	if !call.Approved && !trust.Grants(inputGrantPrefix+site) {
		request := ask.Request{Title: title + " on " + site, Tool: toolName}
		if err := requestInputApproval(ctx, call, request, site); err != nil {
			return false, err
		}
		current, err := s.describeElement(ctx, in.getTarget().Element, timeout)
		if err != nil {
			return false, err
		}
		if parseSite(current.Address) != site || current.Name != element.Name {
			return false, fmt.Errorf("the page changed during the approval: the element is now %s on %s; inspect it again", current.Name, siteOf(current.Address))
		}
	}
	s.gate.setInputSite(site)
	return false, nil
}

// requestInputApproval completes request with the call's arguments, asks, and saves a grant for site if the user gives one.
func requestInputApproval(ctx context.Context, call *tools.Call, request ask.Request, site string) error {
	request.Arguments = call.FormatArguments()
	request.Offers = []ask.Decision{ask.Accept, ask.AcceptForChat, ask.Decline}
	request.Notes = []string{"This can submit a form. Allowing it in this chat covers all typing and clicking on " + site + "."}
	decision, err := requestApproval(ctx, call, request)
	if err != nil {
		return err
	}
	if decision == ask.AcceptForChat {
		return saveGrant(call, inputGrantPrefix+site)
	}
	return nil
}

func (s *session) describeElement(ctx context.Context, selector string, timeout time.Duration) (element finding, err error) {
	err = s.act(ctx, timeout, func(ctx context.Context) error {
		element, err = s.script(ctx, request{Action: "describe", Element: selector})
		return err
	})
	return element, err
}

// requestApproval returns tools.ErrDeclined if the user declines.
func requestApproval(ctx context.Context, call *tools.Call, request ask.Request) (ask.Decision, error) {
	request.Kind = ask.Tool
	answer, err := call.Ask(ctx, request)
	if err != nil {
		return "", err
	}
	if answer.Decision == ask.Decline {
		return "", tools.ErrDeclined
	}
	return answer.Decision, nil
}

func saveGrant(call *tools.Call, grant string) error {
	if _, err := call.Host.Trust(func(trust *transcript.Trust) { trust.Grant(grant) }); err != nil {
		return fmt.Errorf("save grant %s: %w", grant, err)
	}
	return nil
}

// formatURLArgument returns address as the arguments of navigate. Unlike json.Marshal it leaves "&" readable.
func formatURLArgument(address string) string {
	quoted, _ := jsontext.AppendQuote(nil, address) // invalid UTF-8 is replaced
	return fmt.Sprintf("{\n  \"url\": %s\n}", quoted)
}
