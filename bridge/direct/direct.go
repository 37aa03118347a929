// Package direct reads pipes and writes sockets without telling Go's scheduler.
//
// An ordinary system call wakes the runtime's monitor thread, in case the call
// blocks. These descriptors never block, and at one delta every few
// milliseconds that wake-up would be a quarter of all that the bridge spends.
package direct

import (
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

// A transfer is a read or a write, made again and again without allocating.
type transfer struct {
	wait    func(try func(fd uintptr) bool) error // through the poller, until try succeeds
	try     func(fd uintptr) bool
	data    []byte
	count   uintptr
	failure syscall.Errno
}

func newTransfer(call uintptr, wait func(func(uintptr) bool) error) *transfer {
	t := &transfer{wait: wait}
	t.try = func(fd uintptr) bool {
		t.count, _, t.failure = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.data))), uintptr(len(t.data)))
		return t.failure != syscall.EAGAIN
	}
	return t
}

func (t *transfer) run(data []byte) (int, error) {
	t.data = data
	err := t.wait(t.try)
	if t.data = nil; err != nil {
		return 0, err
	} else if t.failure != 0 {
		return 0, t.failure
	}
	return int(t.count), nil
}

// Pipe returns a reader, for one goroutine, of a pipe made by os.Pipe.
func Pipe(file *os.File) io.Reader {
	raw, _ := file.SyscallConn() // fails only for nil
	return &pipe{read: newTransfer(syscall.SYS_READ, raw.Read)}
}

type pipe struct {
	read    *transfer
	flooded bool
}

func (p *pipe) Read(data []byte) (int, error) {
	if p.flooded {
		runtime.Gosched() // with the monitor asleep, nothing else makes a reader that never waits yield
	}
	n, err := p.read.run(data)
	if p.flooded = n > 1024; n == 0 && err == nil && len(data) > 0 {
		err = io.EOF
	}
	return n, err
}

// Listener accepts connections whose writes are direct.
type Listener struct{ net.Listener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if s, ok := accepted.(socket); ok && runtime.GOOS == "linux" { // macOS allows system calls only through its library
		raw, _ := s.SyscallConn()
		return &conn{socket: s, write: newTransfer(syscall.SYS_WRITE, raw.Write)}, nil
	}
	return accepted, err
}

// A socket is a TCP or a Unix connection.
type socket interface {
	net.Conn
	syscall.Conn
	CloseWrite() error // with which net/http gets an error past a client that is still sending
}

type conn struct {
	socket

	mu    sync.Mutex
	write *transfer
}

func (c *conn) Write(data []byte) (written int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for written < len(data) && err == nil {
		var n int
		n, err = c.write.run(data[written:])
		written += n
	}
	return written, err
}
