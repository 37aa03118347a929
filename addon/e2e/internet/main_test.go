//go:build system

package internet_test

import (
	"flag"
	"testing"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
)

var (
	web      *internet.Internet
	programs rig.Programs
)

func TestMain(m *testing.M) {
	flag.Set("test.parallel", "4") // much of each test is waiting
	internet.Main(func(t rig.T, n *internet.Internet) int {
		web, programs = n, rig.BuildRacing(t)
		return m.Run()
	})
}

var contains, lacks = rig.Contains, rig.Lacks
