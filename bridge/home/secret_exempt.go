package home

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The rules here recognise values that follow a secret's name and are no secret: empty values, templates and prose.

// emptyValues are literals, and YAML's block indicators, that hold no data.
var emptyValues = []string{"true", "false", "null", "True", "False", "None", "[]", "{", "|", "|-", "|+", ">", ">-", ">+"}

// isExempt reports whether value, which a secretForm matched between the texts before and after, is no secret.
func isExempt(before, value, after string) bool {
	return strings.HasPrefix(value, redactedMark) || slices.Contains(emptyValues, value) ||
		startsTemplateWithoutLiterals(before, value+after) || isProse(before, value, after)
}

var (
	// publicCodeName matches the name of a code that is not confidential, and the operator after it.
	publicCodeName = pattern(`(?i)\b(?:zip|post|postal|area|country|dial(?:l?ing)?|error|fault|status|exit|return|response|result|reason|event|diagnostic|` +
		`bar|product|item|tracking|colou?r|airport|station|stop|weather|region|city|tariff|tax)[ -]code(?: is| ?[!=]=| in) ?["']?$`)
	// idiom matches a phrase that ends in the name of a secret and does not introduce one.
	idiom = pattern(`(?i)\b(?:top[ -]secret|(?:fortune|chocolate|chip) cookie): ?$`)
	// commonNoun matches a name of a secret that is also an ordinary noun, as a separate word before a colon.
	commonNoun = pattern(`(?i)(?:^|[\s"'(])(?:secret|cookie|token|credentials?|authorization): $`)
	// qualifiedSecret matches the uses of those nouns that name a credential.
	qualifiedSecret = pattern(`(?i)\b(?:api|app|access|auth|bearer|bot|client|shared|session|refresh|webhook|radius) \w+: $`)
	plainWord       = pattern(`^\p{Lu}?\p{Ll}{1,11}[.!?]?$`)
	nextWord        = pattern(`^,? \pL+(?:[\s.,!?"']|$)`)
	// functionWord matches the first word of a remark about a secret, as in "Password: ask Anna" or "Token: expired".
	functionWord = pattern(`(?i)^(?:a|an|the|is|it|not|no|see|ask|please|required|missing|invalid|expired|incorrect|wrong|changed|unknown|unavailable|none)[.!?]?$`)
)

// isProse reports whether value continues a sentence that only mentions a code, a secret or a cookie.
func isProse(before, value, after string) bool {
	switch {
	case publicCodeName().MatchString(before):
		return true
	case !strings.HasSuffix(before, ": ") || !plainWord().MatchString(value):
		return false
	case idiom().MatchString(before) || functionWord().MatchString(value):
		return true
	}
	return commonNoun().MatchString(before) && !qualifiedSecret().MatchString(before) && nextWord().MatchString(after)
}

var (
	// leadingTemplate matches consecutive template blocks, after an optional authentication scheme.
	leadingTemplate = pattern(`(?i)^(?:(?:bearer|basic|token|bot) )?(?:\{\{.*?\}\}|\{%.*?%\})(?:\s*(?:\{\{.*?\}\}|\{%.*?%\}))*`)
	templateBlock   = pattern(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	authScheme      = pattern(`(?i)^\s*(?:bearer|basic|token|bot)?\s*$`)
	// lookup matches the literals with which a template names its input: entity ids, attributes, subscripts, formats and scale factors.
	lookup = pattern(`\b(?:states|state_attr|is_state|has_value)\(\s*["'][a-z_]+\.\w+["'](?:\s*,\s*["'][a-z_]+["'])?|[\w)\]]\[["']\w+["']\]|\.get\(\s*["']\w+["']|` +
		`\b(?:strftime|timestamp_custom)\(\s*["'][^"']*["']|[*/]\s*\d+|''|""`)
	literal = pattern(`["']|\b\d{3}`)
)

// isTemplateWithoutLiterals reports whether text is a template that computes its whole value, so that its source holds no secret.
func isTemplateWithoutLiterals(text string) bool {
	return isTemplate(text) && authScheme().MatchString(templateBlock().ReplaceAllString(text, "")) &&
		!literal().MatchString(lookup().ReplaceAllString(text, " "))
}

// startsTemplateWithoutLiterals reports whether the value at the start of rest is such a template. It is quoted if before ends in a quote.
func startsTemplateWithoutLiterals(before, rest string) bool {
	template := leadingTemplate().FindString(rest)
	if template == "" {
		return strings.HasPrefix(rest, "{{ ") && !strings.HasSuffix(before, "'") && !strings.HasSuffix(before, `"`) // it continues on the next line
	}
	remainder := rest[len(template):]
	switch {
	case strings.HasSuffix(before, "'"):
		return strings.HasPrefix(remainder, "'") && isTemplateWithoutLiterals(strings.ReplaceAll(template, "''", "'"))
	case strings.HasSuffix(before, `"`):
		return strings.HasPrefix(strings.TrimPrefix(remainder, `\`), `"`) && isTemplateWithoutLiterals(strings.ReplaceAll(template, `\"`, `"`))
	}
	return true // an unquoted match is only the opening delimiter
}

// holdsLiteral reports whether value, or anything within it, is data rather than empty, a boolean or a computed template.
func holdsLiteral(value gjson.Result) (found bool) {
	walk(value, "", func(_ string, item gjson.Result) {
		found = found || !isNested(item) && item.String() != "" && !item.IsBool() && !isTemplateWithoutLiterals(item.Str)
	})
	return found
}
