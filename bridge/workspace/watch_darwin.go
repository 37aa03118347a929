package workspace

// A Watch is described in watch_linux.go. Here it is always in doubt.
type Watch struct{}

func NewWatch() *Watch            { return nil }
func (*Watch) Add(Strict, string) {}
func (*Watch) Stirred() bool      { return true }
func (*Watch) Close()             {}
