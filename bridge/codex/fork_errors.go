package codex

// IsTurnNotFound reports whether err means that the turn at which a fork was to end is not in the thread.
func IsTurnNotFound(err error) bool {
	return refused(err, "turn not found") || refused(err, "was not found in the source thread")
}
