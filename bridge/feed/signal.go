package feed

// A Signal wakes one goroutine to look at something again. Raising it never
// blocks, and any number of raises before it looks count as one.
type Signal chan struct{}

// NewSignal returns a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise has the next receive return.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
