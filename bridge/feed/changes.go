package feed

// Changes tells the open panels which subject has changed, so that a page
// that shows it reads it again. It suits lists that few look at and that are
// too long to send to everyone. The zero value is ready.
type Changes struct{ hub Hub }

// Note publishes the subject's name as "changed".
func (c *Changes) Note(subject string) { c.hub.Publish("", "changed", subject) }

// Watch sends r "all", since it may have missed anything, and then each subject that changes.
func (c *Changes) Watch(r *Reader) (leave func()) { return c.hub.Join("", r, "changed", "all") }

// Watched reports whether any client is connected.
func (c *Changes) Watched() bool {
	c.hub.mu.Lock()
	defer c.hub.mu.Unlock()
	return len(c.hub.topics) > 0
}
