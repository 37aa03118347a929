package home

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/tools"
)

// The names that people and services give to secrets. Each holds one of wordHints.
const (
	codeWords   = `(?:pin|user|access|alarm|door|lock|unlock|arm|disarm|security|master|keypad|action|gate|garage|guest|duress|entry|install)[ _-]?code`
	secretWords = `token|passw(?:or)?d|passphrase|passcode|secret|credentials?|authorization|cookie|webhook_id|psk|` + codeWords +
		`|(?:api|access|auth|private|secret|network|encryption|local|app|subscription)[ _-]?key|\bx-[\w-]*(?:key|auth)` +
		`|(?:alarm|door|lock|keypad|user|guest|master)[ _-]?pin|pin[ _-]?number`
	wordHints = "token pass secret credential auth cookie webhook psk key code pin"
)

var (
	// secretKey matches the keys of attributes and configuration whose values are secrets.
	secretKey = pattern(`(?i)(?:` + secretWords + `|\bpin)$|^(?:codes?|pwd|pass|auth|jwt|bearer|keypress|label_or_pin|tokens|passwords|secrets)$`)
	// generated tells, under any other name that ends in "key", a service's key from one of a remote control.
	generated = pattern(`^[\w-]*[[:alnum:]]{20}[\w=-]*$`)
)

// A secretForm matches a secret within text. The group is the secret.
type secretForm struct {
	hints   string // in small letters; a match holds one, and they are far quicker to look for
	pattern func() *regexp.Regexp
}

const (
	quoted = `"([^"\n]+)"|'([^'\n](?:[^'\n]|'')*)'`
	// read is what stands, in a template, between a name and what it is compared with.
	read = `["'\])]*(?: ?\| ?\w+)*`
)

var secretForms = []secretForm{
	// In an address.
	{"://", pattern(`://([^/\s:@]*:[^/\s]*)@`)},
	{"? &", pattern(`(?i)[?&](?:[\w-]*(?:` + secretWords + `|signature|sig)|key|auth|jwt|code|pin|pwd|pass|appid)=([^&\s"']+)`)},
	{"hook /bot /api/ /with/key/", pattern(`(?:/webhooks?/|hooks\.slack\.com/services/|hooks\.nabu\.casa/|api\.telegram\.org/bot|/api/(?:hls|push)/|/with/key/)([\w:/=-]{8,})`)},
	// No word is that long, and the ids of music and video are shorter.
	{"://", pattern(`https?://[^\s"'?]*?/((?:[\w-]*[[:alnum:]]{25}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})[^\s"'?{]*)`)},
	// After its name: in a header, a message, a template or a command.
	{"bearer basic", pattern(`\b(?:[Bb]earer|Basic) ([\w.~+/=-]{16,})`)},
	{wordHints, pattern(`(?i)(?:` + secretWords + `|["'](?:code|pin))\\?["']? ?[:=] ?\\?(?:` + quoted + `|(\[[^]\n]*])|(?:(?:bearer|basic|token|bot) )?([^\s"',&;}=][^\s"',&;}]*))`)},
	{"== !=", pattern(`(?i)(?:` + secretWords + `)` + read + ` ?[!=]= ?(?:` + quoted + `)`)},
	{wordHints, pattern(`(?i)(?:` + secretWords + `|\b(?:code|pin))` + read + `(?:(?: ?[!=]= ?|["'], ?| is )["']?(\d{4,})| in (\[[^]\n]*\d{4}[^]\n]*]))`)},
	{"code pin", pattern(`(?i)(?:` + codeWords + `|passcode|\bpin):? (\d{4,8})\b`)},
	{"-u -- sshpass", pattern(`(?:\B(?:-u|--user) ["']?[^\s:]+:|\bsshpass -p ?["']?|\B--(?:` + secretWords + `) ["']?)([^\s"'/][^\s"']*)`)},
	// By its own shape: a JWT, and the keys of OpenAI, GitHub, GitLab, Slack, AWS, Google, ntfy and Telegram.
	{"eyj", pattern(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{"sk- ghp_ gho_ github_pat_ glpat- xox akia aiza tk_ :aa", pattern(`\b((?:sk-[\w-]*[[:alnum:]]{16}|gh[po]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|` +
		`xox[abpr]-[\w-]{20}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}|tk_[a-z0-9]{29}|\d{8,10}:AA[\w-]{30})[\w-]*)`)},
}

// privateKey is the one form that spans lines.
var privateKey = secretForm{"-----begin", pattern(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(.+?)\s*(?:-----END|$)`)}

// redact removes what looks like a secret from text. Doing so again changes nothing.
func redact(text string) string {
	var out strings.Builder
	for line := range strings.Lines(privateKey.redact(text, strings.ToLower(text))) {
		lower := strings.ToLower(line)
		for _, form := range secretForms {
			line = form.redact(line, lower)
		}
		out.WriteString(line)
	}
	return out.String()
}

func (f secretForm) redact(text, lower string) string {
	hinted := false
	for hint := range strings.SplitSeq(f.hints, " ") {
		hinted = hinted || strings.Contains(lower, hint)
	}
	if !hinted {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range f.pattern().FindAllStringSubmatchIndex(text, -1) {
		group := slices.DeleteFunc(match[2:], func(at int) bool { return at < 0 })
		before := text[max(group[0]-exemptionContext, 0):group[0]]
		if !isExempt(before, text[group[0]:group[1]], text[group[1]:min(group[1]+maxValue, len(text))]) {
			out.WriteString(text[done:group[0]] + tools.Redacted)
			done = group[1]
		}
	}
	return out.String() + text[done:]
}

// redactedMark begins tools.Redacted, and its numbered form in a configuration.
const redactedMark = "[redacted"

// exemptionContext is the number of bytes before a match that isExempt is given.
const exemptionContext = 64

// A field is a key and its value, as JSON.
type field struct{ key, raw string }

func isSecret(key string, value gjson.Result) bool {
	if secretKey().MatchString(key) {
		return holdsLiteral(value)
	}
	return strings.HasSuffix(strings.ToLower(key), "key") && generated().MatchString(value.Str)
}

// redactValues puts what mark returns in the place of each value that is or holds a secret, or is among the known ones.
func redactValues(document gjson.Result, known map[field]bool, mark func(value gjson.Result, redacted string) string) gjson.Result {
	return rewrite(document, "", func(key string, value gjson.Result) (string, bool) {
		if known[field{key, value.Raw}] || isSecret(key, value) {
			return quote(mark(value, tools.Redacted)), true
		} else if redacted := redact(value.Str); redacted != value.Str {
			return quote(mark(value, redacted)), true
		}
		return "", false
	})
}

func withoutSecrets(document gjson.Result) gjson.Result {
	return redactValues(document, nil, func(_ gjson.Result, redacted string) string { return redacted })
}

// variableAsSecret matches a template's variable where a secret belongs.
var variableAsSecret = pattern(`(?i)(?:` + secretWords + `|\b(?:key|code|pin|bearer))["']?[:= ]+["']?\{\{-? *(\w+)`)

var identifier = pattern(`\w+`)

// usedAsSecrets returns what only its use in a configuration shows to be secret: a variable that is
// filled in where a secret belongs, and what is compared with or written to an entity that holds one.
func usedAsSecrets(config gjson.Result) map[field]bool {
	known, used := map[field]bool{}, map[string]bool{}
	note := func(key string, value gjson.Result) {
		if value.String() != "" && !value.IsBool() && !isTemplate(value.Raw) {
			known[field{key, value.Raw}] = true
		}
	}
	var variables []gjson.Result
	walk(config, "", func(key string, value gjson.Result) {
		switch {
		case key == "variables" || key == "trigger_variables":
			variables = append(variables, value)
		case secretKey().MatchString(key) && isTemplate(value.Raw):
			for _, name := range identifier().FindAllString(value.Raw, -1) {
				used[name] = true
			}
		case isTemplate(value.Str):
			for _, match := range variableAsSecret().FindAllStringSubmatch(key+"="+value.Str, -1) {
				used[match[1]] = true
			}
		case value.IsObject() && slices.ContainsFunc(stringsOf(value.Get("[entity_id,target.entity_id,data.entity_id].@flatten")),
			func(id string) bool { return (&entity{ID: id}).isSecret() }):
			for key, item := range value.Get("{state,to,from,not_to,not_from,data.value}").All() {
				note(key.Str, item)
			}
		}
	})
	for _, set := range variables {
		for name, value := range set.All() {
			if used[name.Str] {
				note(name.Str, value)
			}
		}
	}
	return known
}

// numberSecrets redacts a configuration so that two secrets can be told apart, and also returns them.
func numberSecrets(config gjson.Result) (redacted gjson.Result, secrets []string) {
	redacted = redactValues(config, usedAsSecrets(config), func(value gjson.Result, redacted string) string {
		if !slices.Contains(secrets, value.String()) {
			secrets = append(secrets, value.String())
		}
		return strings.ReplaceAll(redacted, tools.Redacted, fmt.Sprintf("%s %d]", redactedMark, slices.Index(secrets, value.String())+1))
	})
	return redacted, secrets
}

// scrubSecretsOf removes a configuration's secrets from text, where a template or an error may have put them.
func scrubSecretsOf(config gjson.Result, text string) string {
	_, secrets := numberSecrets(config)
	for _, secret := range secrets {
		if len(secret) >= 4 {
			text = replaceWord(text, secret, tools.Redacted)
		}
	}
	return text
}

// WithoutSecrets returns JSON from the home, such as an event's data, less the tokens, passwords and codes in it.
func WithoutSecrets(json []byte) []byte { return []byte(withoutSecrets(gjson.ParseBytes(json)).Raw) }
