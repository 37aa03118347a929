package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

const deltasInW = 2000

// w streams the standard answer, and returns the median time from the cloud's socket to the client.
func (b bench) w(cloud *codextest.Cloud, talk talker) (latency float64) {
	cloud.Script("W", codextest.Say(strings.Repeat("words ", deltasInW)).Paced(6, 10*time.Millisecond))
	sent := make(chan time.Time, deltasInW)
	cloud.OnDelta(func(d codextest.Delta) { sent <- d.At })
	defer cloud.OnDelta(nil)
	var latencies []float64
	talk("W", func() { latencies = append(latencies, ms(time.Since(<-sent))) })
	if len(latencies) != deltasInW {
		b.Fatalf("%d deltas arrived", len(latencies))
	}
	return median(latencies)
}

// answer takes turns between a fresh bridge, a worn one and Codex alone, so that all meet the same noise.
func (b bench) answer() {
	fresh, worn := b.signedIn(), b.seeded(func(s seeder) { s.chat("long", 10_000, 1, 400) }).SignIn()
	bridges, talkers := []*rig.Bridge{fresh, worn}, []talker{b.throughBridge(fresh, b.newChat(fresh)), b.throughBridge(worn, "long")}
	for _, talk := range talkers {
		talk("hello", ignore)
	}
	alone, relayPID := b.relayed(b.codexAlone(fresh).talker())
	var cpu, written, latency [2][]float64
	var floor, floorCPU, pacedCPU []float64
	panel := b
	panel.paced = true
	paced := panel.throughBridge(fresh, b.newChat(fresh))
	paced("hello", ignore)
	for round := range 5 {
		for i, bridge := range bridges {
			used := b.costOf(bridge.Server.PID(), func() { latency[i] = append(latency[i], b.w(bridge.Cloud, talkers[i])) })
			cpu[i], written[i] = append(cpu[i], used.cpuSeconds), append(written[i], used.writtenMB)
		}
		if round%2 == 0 {
			floorCPU = append(floorCPU, b.costOf(relayPID, func() { floor = append(floor, b.w(fresh.Cloud, alone)) }).cpuSeconds)
			pacedCPU = append(pacedCPU, b.costOf(fresh.Server.PID(), func() { b.w(fresh.Cloud, paced) }).cpuSeconds)
		}
	}
	b.Logf("CPU seconds in each W, fresh and worn: %.3f", cpu)
	figure{name: "CPU per W (floor: `cat`, from a pipe to a socket)", format: "%.3f s", measured: median(cpu[0]), floor: median(floorCPU), target: 0.2}.print()
	atMost("CPU per W, paced as for the panel", "%.3f s", median(pacedCPU), 0.2)
	atMost("Disk per W, written", "%.2f MB", median(written[0]), 1)
	atMost("Disk per W, fsyncs", "%.0f", b.syncsInW(), 40)
	figure{name: "Delta latency, median", format: "%.2f ms", measured: median(latency[0]), floor: median(floor), target: median(floor) + 0.3}.print()
	atMost("CPU per W, after 10,000 turns", "%.3f s", median(cpu[1]), 1.1*median(cpu[0]))
	atMost("Disk per W, after 10,000 turns", "%.2f MB", median(written[1]), 1.1*median(written[0]))
}

// relayed also passes each delta through cat to a socket, which is the least that any bridge must do.
func (b bench) relayed(talk talker) (_ talker, pid int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(b, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	rig.Check(b, err)
	defer near.Close()
	far, err := listener.Accept()
	rig.Check(b, err)
	go io.Copy(io.Discard, far)
	socket, err := near.(*net.TCPConn).File()
	rig.Check(b, err)
	defer socket.Close()
	cat := exec.Command("cat")
	cat.Stdout = socket
	pipe, err := cat.StdinPipe()
	rig.Check(b, err)
	rig.Check(b, cat.Start())
	b.Cleanup(func() {
		pipe.Close()
		cat.Wait()
		far.Close()
	})
	return func(prompt string, onDelta func()) {
		talk(prompt, func() {
			onDelta()
			io.WriteString(pipe, "words ")
		})
	}, cat.Process.Pid
}

// syncsInW has a run of its own, since tracing costs time.
func (b bench) syncsInW() float64 {
	if _, err := exec.LookPath("strace"); err != nil {
		b.Fatalf("counting fsyncs needs strace")
	}
	dir := rig.TempDir(b)
	traced, log := filepath.Join(dir, "traced"), filepath.Join(dir, "log")
	script := fmt.Sprintf("#!/bin/sh\nexec strace -D -f -b execve -qq -e trace=fsync,fdatasync -o '%s' '%s' \"$@\"\n", log, b.programs.Bridge)
	rig.Check(b, os.WriteFile(traced, []byte(script), 0o755))
	bridge := rig.New(b, rig.Programs{Bridge: traced, Codex: b.programs.Codex}).Start()
	bridge.Bridge = b.programs.Bridge
	talk := b.throughBridge(bridge.SignIn(), b.newChat(bridge))
	count := func() float64 {
		time.Sleep(time.Second)
		content, err := os.ReadFile(log)
		rig.Check(b, err)
		return float64(strings.Count(string(content), "sync("))
	}
	talk("hello", ignore)
	before := count()
	b.w(bridge.Cloud, talk)
	defer bridge.Stop()
	return count() - before
}

// send takes turns with Codex alone, so that both meet the same noise.
func (b bench) send() {
	bridge := b.signedIn()
	talkers := []talker{b.throughBridge(bridge, b.newChat(bridge)), b.codexAlone(bridge).talker()}
	bridge.Cloud.Script("print", codextest.Run("yes 'a line of output, as a build prints it' | head -c 20M"), codextest.Say("Done."))
	var first, flood [2][]float64
	for round := range 41 + 9 {
		for i, talk := range talkers {
			time.Sleep(100 * time.Millisecond) // Codex is still busy for a moment after a turn
			began := time.Now()
			if round < 41 {
				talk("hello", func() { first[i] = append(first[i], ms(time.Since(began))) })
			} else {
				talk("print", ignore)
				flood[i] = append(flood[i], ms(time.Since(began)))
			}
		}
	}
	figure{name: "Send to first delta", format: "%.0f ms", measured: median(first[0]), floor: median(first[1]), target: median(first[1]) + 10}.print()
	figure{name: "A command printing 20 MiB", format: "%.0f ms", measured: median(flood[0]), floor: median(flood[1]), target: 1.1 * median(flood[1])}.print()
}
