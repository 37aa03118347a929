package workspace

import "encoding/base64"

// Token spells a workspace's name or a path for use in a URL, where Home
// Assistant's ingress would refuse or change the text itself.
func Token(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

// FromToken is the reverse of Token.
func FromToken(token string) (string, error) {
	text, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return "", badPath("In a URL, a workspace's name or a path is written as base64url, without padding.")
	}
	return string(text), nil
}
