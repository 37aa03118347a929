package home

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestSecretsAreRedactedWhereverTheyStand(t *testing.T) {
	const secret = "s3cr3tS3CR3Ts3cr3t"
	forms := []any{
		map[string]any{"access_token": secret}, map[string]any{"WiFi Password": secret}, map[string]any{"code": secret}, map[string]any{"apiKey": []any{secret}},
		map[string]any{"webhook_id": secret}, map[string]any{"headers": map[string]any{"Authorization": "x " + secret}},
		"/api/camera_proxy/camera.x?token=" + secret + "&width=1", "rtsp://admin:" + secret + "@10.0.0.2/live", "rtsp://admin:p@" + secret + "@10.0.0.2",
		"http://x/?a=1&authSig=" + secret, "sent Bearer " + secret, "failed with password=" + secret + ", retrying", `{'api_key': 'two ` + secret + `'}`,
		`{"code":"` + secret + `"}`, "eyJhbGciOiJIUzI1NiJ9.eyJpc3MiOiJ4In0." + secret, "https://discord.com/api/webhooks/1/" + secret, "https://api.telegram.org/bot1:" + secret + "/send",
	}
	r := seeded()
	for i := range 500 {
		value := forms[i%len(forms)]
		for range r.IntN(4) {
			object := anyObject(r, 1)
			object["inner"] = value
			value = oneOf[any](r, object, []any{anyValue(r, 1), value})
		}
		clean := withoutSecrets(parsed(map[string]any{"attributes": value}))
		if strings.Contains(clean.Raw, secret) || !gjson.Valid(clean.Raw) {
			t.Fatalf("%s became %s", parsed(value), clean)
		}
		if numbered, _ := numberSecrets(parsed(map[string]any{"a": value})); redact(toYAML(numbered)) != toYAML(numbered) {
			t.Fatalf("redacting again changes:\n%s\nto:\n%s", toYAML(numbered), redact(toYAML(numbered)))
		}
	}
}

func TestASecretUnderAnOrdinaryKeyIsRedactedAndSurvivesAnEdit(t *testing.T) {
	const code, long = "471139", "Zq8471139Lm3Xv7Tb1Nc5Rd9Kf2Hs6Wp4Gy0"
	var steps []string
	for _, text := range []string{
		"https://maker.ifttt.com/trigger/door/with/key/a" + code + "b_c", "https://api.day.app/" + long + "/hello/" + long, "https://kuma.lan/api/push/ab" + code + "?up",
		"https://hc-ping.com/00" + code + "-1b2c-4d5e-8f90-0a1b2c3d4e5f/fail", "https://calendar.example/ical/me/private-" + long + "/basic.ics",
		"Authorization: Token " + code, "Authorization: Bearer " + code, "curl -H 'X-Gotify-Key: " + code + "' nas", "curl -u admin:" + code + " nas",
		"sshpass -p " + code + " ssh nas", "backup --password " + code, "The alarm code is " + code + ".", "Your PIN: " + code, "Door code " + code,
		"{{ trigger.event.data.code == '" + code + "' }}", `{{ trigger.json["pin"] | int != ` + code + " }}", "{{ password == 'a " + code + "' }}",
		"{{ states('input_text.keypad_code') == '" + code + "' }}", "{{ is_state('input_text.alarm_pin', '" + code + "') }}",
		"{{ trigger.payload_json.action_code in ['0000', '" + code + "'] }}", "sk-proj-" + long, "ghp_" + long, "AIza" + long, "12345678:AA" + long,
		"-----BEGIN OPENSSH PRIVATE KEY-----\nb3Bl\n" + code + "\n-----END OPENSSH PRIVATE KEY-----\n",
	} {
		steps = append(steps, `{"action":"notify.x","data":{"message":`+quote(text)+`}}`)
	}
	for _, key := range []string{"disarm_code", "alarm_pin", "keypress", "label_or_pin", "X-Auth", "Ocp-Apim-Subscription-Key"} {
		steps = append(steps, `{"action":"rest_command.x","data":{"`+key+`":`+code+`}}`)
	}
	steps = append(steps, `{"action":"ifttt.trigger","data":{"maker_key":"`+long+`"}}`,
		`{"variables":{"mine":"`+code+`"}},{"action":"alarm_control_panel.alarm_disarm","data":{"code":"{{ mine | string }}"}}`,
		`{"variables":{"mine":"`+code+`"}},{"action":"rest_command.x","data":{"headers":{"Authorization":"Bearer {{ mine }}"}}}`,
		`{"condition":"state","entity_id":["input_text.alarm_code"],"state":["`+code+`"]}`,
		`{"action":"input_text.set_value","target":{"entity_id":"input_text.garage_code"},"data":{"value":`+code+`}}`)
	for _, step := range steps {
		original := gjson.Parse(`{"alias":"Old","actions":[` + step + `]}`)
		numbered, _ := numberSecrets(original)
		shown := redact(toYAML(numbered))
		if strings.Contains(shown, code) {
			t.Errorf("%s is shown as:\n%s", step, shown)
		}
		edited, err := fromYAML(strings.Replace(shown, "Old", "New", 1))
		if err == nil {
			edited, err = restoreSecrets(edited, original)
		}
		if err != nil || !same(edited.Raw, strings.Replace(original.Raw, "Old", "New", 1)) {
			t.Errorf("an edit of\n%sgives %s, %v", shown, edited, err)
		}
	}
}

func TestEverydayStepsHoldNoSecret(t *testing.T) {
	for _, text := range []string{
		"https://open.spotify.com/playlist/37i9dQZF1DXcBWIGoYBM5M", "https://www.youtube.com/channel/UCbX3YkedQunLt7EQAdVxh7w",
		"media-source://radio_browser/960594a6-0601-11e8-ae97-52543be04c81", "https://example.com/blog/2026-03-01-a-long-title-with-many-words-in-it",
		"{{ response.status_code == 200 and error_code == 1234 }}", "{{ token == other or password == '' }}", "{{ states('sensor.post_code') == '1012' }}",
		"The spin is 1400, and error code 5001 is shown", "ssh -u http://nas", "task-for-the-morning-and-the-evening", "0123456789abcdef0123456789abcdef",
	} {
		config := gjson.Parse(`{"variables":{"mine":` + quote(text) + `},"actions":[{"data":{"message":"{{ mine }}","translation_key":"the_washing_machine_is_done"}}]}`)
		if numbered, _ := numberSecrets(config); redact(toYAML(numbered)) != toYAML(config) {
			t.Errorf("%s became %s", text, numbered)
		}
	}
}

func TestWhatOnlyResemblesASecretStays(t *testing.T) {
	const harmless = `{"code_format":"number","code_arm_required":true,"has_password":false,"country_code":"NL","key":"KEY_POWER","token":null,` +
		`"url":"http://nas:5000/a?page=2","note":"Basic setup; error code: 7","max_tokens":150}`
	if got := withoutSecrets(gjson.Parse(harmless)).Raw; got != harmless {
		t.Errorf("got %s", got)
	}
}

func TestReorderedStepsKeepTheirOwnSecrets(t *testing.T) {
	r := seeded()
	for range 300 {
		var steps []any
		for range 1 + r.IntN(5) {
			steps = append(steps, oneOf[any](r, anyObject(r, 1), map[string]any{"action": "lock.unlock", "data": map[string]any{"code": oneOf[any](r, r.IntN(3), awkwardText(r))}}))
		}
		original := parsed(map[string]any{"action": steps, "variables": map[string]any{"token": "abc", "n": 1}})
		redacted, _ := numberSecrets(original)
		var want, edited []any
		for _, i := range r.Perm(len(steps))[r.IntN(len(steps)):] {
			want, edited = append(want, steps[i]), append(edited, redacted.Get("action").Array()[i].Value())
		}
		got, err := restoreSecrets(parsed(map[string]any{"actions": edited, "variables": map[string]any{"token": redacted.Get("variables.token").Str, "n": 2}}), original)
		if err != nil || !same(got.Raw, parsed(map[string]any{"actions": want, "variables": map[string]any{"token": "abc", "n": 2}}).Raw) {
			t.Fatalf("an edit of %s gives %s, %v", original, got, err)
		}
	}
}

func TestASecretCannotBeMovedOrItsMarkStored(t *testing.T) {
	original := gjson.Parse(`{"actions":[{"action":"rest_command.a","data":{"url":"http://nas","token":"abcd"}}]}`)
	const step = `{"action":"rest_command.a","data":{"url":"http://nas","token":"[redacted 1]"}}`
	for _, edited := range []string{
		`{"alias":"[redacted 1]"}`,
		`{"actions":[` + strings.Replace(step, "nas", "elsewhere", 1) + `]}`,
		`{"actions":[` + strings.Replace(step, " 1]", "]", 1) + `]}`,
		`{"actions":[` + strings.Replace(step, "redacted", "REDACTED", 1) + `]}`,
		`{"actions":[{"action":"notify.x","data":{"message":[` + step + `]}}]}`,
		`{"variables":{"actions":[` + step + `]}}`,
	} {
		if got, err := restoreSecrets(gjson.Parse(edited), original); err != errSecretMoved {
			t.Errorf("%s gives %s, %v", edited, got, err)
		}
	}
	other := gjson.Parse(strings.Replace(original.Raw, "abcd", "efgh", 1))
	versions := []string{coordinateFilter{}.roundConfig(original).getVersion(), coordinateFilter{}.roundConfig(other).getVersion()}
	if len(slices.Compact(versions)) != 1 {
		t.Errorf("the version tells of the secret: %v", versions)
	}
}
