package imagetest

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"codexbridge/addon/e2e/rig"
)

// supervisorSocketPath is where the Supervisor mounts an add-on's socket.
const supervisorSocketPath = "/run/supervisor/api/supervisor.sock"

// A supervisorSocket stands in for the Supervisor's socket, and knows only the request for the sidebar entry.
type supervisorSocket struct {
	directory      string
	sidebarEnabled atomic.Bool
}

func serveSupervisorSocket(t rig.T) *supervisorSocket {
	t.Helper()
	socket := &supervisorSocket{directory: rig.TempDir(t)}
	rig.Check(t, os.Chmod(socket.directory, 0o755))
	listener, err := net.Listen("unix", filepath.Join(socket.directory, filepath.Base(supervisorSocketPath)))
	rig.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	rig.Check(t, os.Chmod(listener.Addr().String(), 0o666)) // so that only the sandbox protects it
	routes := http.NewServeMux()
	routes.HandleFunc("POST /addons/self/options", func(w http.ResponseWriter, _ *http.Request) {
		socket.sidebarEnabled.Store(true)
		io.WriteString(w, `{"result":"ok"}`)
	})
	go http.Serve(listener, routes)
	return socket
}

// CheckSupervisorSocket waits until the add-on has reached the Supervisor through its socket.
func (c *Container) CheckSupervisorSocket() {
	c.t.Helper()
	Await(c.t, "the request for the sidebar entry", c.supervisor.sidebarEnabled.Load)
}
