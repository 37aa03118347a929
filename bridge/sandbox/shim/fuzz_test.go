package shim

import (
	"slices"
	"strings"
	"testing"
)

// As bubblewrap reads the result, the filter and the private /tmp are options
// of their own, and all that Codex asked for is there as it was.
func FuzzShimArguments(f *testing.F) {
	for _, seed := range []string{
		"--tmpfs / --dev /dev --bind /tmp/w /tmp/w --proc /proc -- ls --dev", "--dev /dev -- echo --proc", "--dev -- ls", "--dev /dev",
		"--setenv --dev /dev --dev /dev -- ls", "--argv0 --proc --dev /dev -- ls", "--dev /dev --argv0 -- --proc /proc -- ls", "sh --dev /dev -- ls",
		"--proc /proc -- /bin/true", "--proc /proc ls -- /bin/true",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	// From bwrap(1): how many values an option takes.
	takes := map[string]int{"--unshare-net": 0, "--dev": 1, "--proc": 1, "--tmpfs": 1, "--size": 1, "--argv0": 1, "--add-seccomp-fd": 1, "--bind": 2, "--ro-bind": 2, "--setenv": 2}
	parse := func(args []string) (options []string, command []string, ok bool) {
		for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--" {
			n, known := takes[args[0]]
			if !known || n >= len(args) {
				return nil, nil, false
			}
			options, args = append(options, strings.Join(args[:n+1], " ")), args[n+1:]
		}
		return options, args, true
	}
	f.Fuzz(func(t *testing.T, line string, masked bool) {
		args := strings.Fields(line)
		tight, err := tighten(slices.Clone(args), 7, map[bool]procVerdict{false: procAllowed, true: procRefused}[masked])
		asked, command, ok := parse(args)
		if ok && isTrial(args) && (len(command) != 2 || !strings.HasSuffix(command[1], "/bin/true")) {
			t.Errorf("%q would be passed over as a trial", command)
		}
		if err != nil || !ok {
			return
		}
		dev := slices.Index(asked, "--dev /dev")
		fresh := slices.IndexFunc(asked[dev+1:], func(option string) bool { return strings.HasPrefix(option, "--proc ") })
		if masked && fresh >= 0 && asked[dev+1+fresh] == "--proc /proc" {
			asked, fresh = slices.Delete(asked, dev+1+fresh, dev+2+fresh), -1
		}
		added := []string{"--add-seccomp-fd 7", "--size 268435456", "--tmpfs /tmp", "--size 33554432", "--tmpfs /dev/shm"}
		if fresh < 0 {
			added = append(added, "--ro-bind /proc /proc")
		}
		got, runs, _ := parse(tight)
		if dev < 0 || !slices.Equal(got, slices.Insert(asked, dev+1, added...)) || !slices.Equal(runs, command) {
			t.Errorf("bubblewrap would take the options %q and run %q", got, runs)
		}
	})
}
