package chat

import (
	"encoding/json"
	"testing"

	"codexbridge/bridge/codex"
)

func TestAnEndSaysAllThatCodexSaidOfIt(t *testing.T) {
	for turn, want := range map[string]string{
		`"interrupted","error":null`: "stopped ",
		`"interrupted","error":{"message":"Too many denials.","codexErrorInfo":"tooManyDenials"}`:                                                   "failed Too many denials.",
		`"failed","error":{"message":"Blocked.","misalignment":{"detailedExplanation":"It left its task."}}`:                                        "failed Blocked. (It left its task.)",
		`"failed","error":{"message":"Gave up.","additionalDetails":"status 502","codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":502}}}`: "failed Gave up. (status 502)",
		`"failed","error":{"message":"No x.","additionalDetails":"No x.","misalignment":null,"codexErrorInfo":"modelNotFound"}`:                     "failed No x. Choose another model.",
	} {
		var end codex.Turn
		if err := json.Unmarshal([]byte(`{"status":`+turn+`}`), &end); err != nil {
			t.Fatal(err)
		}
		if item := EndOf(&end); string(item.Status)+" "+item.Text != want {
			t.Errorf("%s ends as %s %q, want %q", turn, item.Status, item.Text, want)
		}
	}
}
