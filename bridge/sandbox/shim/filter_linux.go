package shim

import (
	"encoding/binary"
	"errors"
	"runtime"

	"golang.org/x/sys/unix"
)

// filterPipe returns a descriptor from which bubblewrap, once started, can read our seccomp filter.
func filterPipe() (int, error) {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return 0, errors.New("there is no seccomp filter for " + runtime.GOARCH)
	}
	program, _ := binary.Append(nil, binary.NativeEndian, filter(arch)) // fails only for other types
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		return 0, err
	}
	defer unix.Close(ends[1])
	_, err := unix.Write(ends[1], program)
	return ends[0], err
}

// filter refuses new user namespaces, which would open much of the kernel to a
// command, and the key rings, which no namespace hides.
func filter(arch uint32) []unix.SockFilter {
	const (
		callField, archField, firstArgument = 0, 4, 16 // offsets in seccomp_data
		x32Calls                            = 0x40000000
		refuse                              = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
		unknown                             = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	)
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// skip passes over some instructions, depending on a test of the loaded word.
	skip := func(test uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifTrue, Jf: ifFalse}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	return []unix.SockFilter{
		load(archField),
		skip(unix.BPF_JEQ, arch, 1, 0), answer(unix.SECCOMP_RET_KILL_PROCESS),
		load(callField),
		skip(unix.BPF_JGE, x32Calls, 0, 1), answer(unknown),
		// clone3 keeps its flags where no filter can look; libc falls back to clone.
		skip(unix.BPF_JEQ, unix.SYS_CLONE3, 0, 1), answer(unknown),
		skip(unix.BPF_JEQ, unix.SYS_KEYCTL, 0, 1), answer(refuse),
		skip(unix.BPF_JEQ, unix.SYS_ADD_KEY, 0, 1), answer(refuse),
		skip(unix.BPF_JEQ, unix.SYS_REQUEST_KEY, 0, 1), answer(refuse),
		skip(unix.BPF_JEQ, unix.SYS_CLONE, 2, 0),
		skip(unix.BPF_JEQ, unix.SYS_UNSHARE, 1, 0), answer(unix.SECCOMP_RET_ALLOW),
		load(firstArgument),
		skip(unix.BPF_JSET, unix.CLONE_NEWUSER, 0, 1), answer(refuse),
		answer(unix.SECCOMP_RET_ALLOW),
	}
}
