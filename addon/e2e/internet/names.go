package internet

import (
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"

	"codexbridge/addon/e2e/rig"
)

// Point makes a name resolve to these IPv4 addresses from now on.
func (n *Internet) Point(name string, addresses ...netip.Addr) {
	n.Answer(name, func() []netip.Addr { return addresses })
}

// Answer has the resolver call answer for each lookup of a name, one call at a time.
func (n *Internet) Answer(name string, answer func() []netip.Addr) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.names[name] = answer
}

func (n *Internet) serveNames(t rig.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:53")
	rig.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	go func() {
		packet := make([]byte, 1500)
		for {
			size, peer, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			var query dnsmessage.Message
			if query.Unpack(packet[:size]) != nil || len(query.Questions) != 1 {
				continue
			}
			if reply, err := n.reply(query.ID, query.Questions[0]).Pack(); err == nil {
				conn.WriteTo(reply, peer)
			}
		}
	}()
}

func (n *Internet) reply(id uint16, question dnsmessage.Question) *dnsmessage.Message {
	reply := &dnsmessage.Message{
		ID: id, Response: true, Authoritative: true, RecursionAvailable: true,
		Questions: []dnsmessage.Question{question},
	}
	n.mu.Lock()
	answer := n.names[strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))]
	n.mu.Unlock()
	if answer == nil {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		for _, address := range answer() {
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
				Body:   &dnsmessage.AResource{A: address.As4()},
			})
		}
	}
	return reply
}
