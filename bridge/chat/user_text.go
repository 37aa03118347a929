package chat

import "strings"

// JobDataHeading separates a task's instructions from the untrusted data in a job's Text.
const JobDataHeading = "\n\nData that came with this run:\n"

// listUserTexts returns the parts of the chat's messages that the user wrote.
func (t *turn) listUserTexts() ([]string, error) {
	texts, err := t.Transcripts.ListUserMessages(t.chat.ID)
	for i, text := range texts {
		texts[i] = extractUserText(text)
	}
	return texts, err
}

// extractUserText removes a run's data and quoted lines from message. It goes by the text alone,
// so that it also holds for a message that is sent again by Retry or by Edit and rerun.
func extractUserText(message string) string {
	if strings.HasPrefix(message, "> ") { // an ask.Recap, whose answers may be the model's own options
		return ""
	}
	instructions, _, _ := strings.Cut(message, JobDataHeading)
	var text strings.Builder
	for line := range strings.Lines(instructions) {
		if !strings.HasPrefix(line, ">") {
			text.WriteString(line)
		}
	}
	return text.String()
}
