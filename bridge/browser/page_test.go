//go:build system

package browser_test

import (
	"bytes"
	"fmt"
	"html"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
)

const form = `<title>Order</title><h1>Pizza</h1>
<form method=post action=/sent target=_blank>
  <label>Name <input name=name value=old></label>
  <label for=mail>Mail</label><input id=mail type=email name=mail value=a@ required>
  <input type=password name=pin placeholder=PIN maxlength=4>
  <input type=date name=day aria-label=Day> <input type=file aria-label=Photo>
  <label>Size <select name=size><option value=s>Small<option value=l>Large  one<option disabled>Huge</select></label>
  <select name=tops multiple title=Toppings><option>Ham<option>Olives<option>Egg</select>
  <label><input type=checkbox name=fast style="display:none">Hurry</label>
  <textarea name=note title=Note>gone</textarea>
  <input name=children type=hidden><input name=labels type=hidden><input name=target type=hidden>
  <div style="height:3000px"></div><button>Send</button>
</form>`

// The cases share one session, and each loads a page of its own.
func TestPages(t *testing.T) {
	t.Parallel()
	s := newSite(t).run(t)
	s.page("/{$}", `<title>Home</title>`)
	s.page("/form", form)
	s.HandleFunc("/sent", func(w http.ResponseWriter, r *http.Request) {
		r.ParseForm()
		sent, _ := url.QueryUnescape(r.Form.Encode())
		fmt.Fprint(w, "<!doctype html><meta charset=utf-8><title>Sent</title><pre>", html.EscapeString(sent))
	})
	first := s.turn(t)
	run := func(name, page string, test func(m model)) {
		path := "/" + strings.ReplaceAll(name, " ", "-") + ".html"
		s.page(path, page)
		t.Run(name, func(t *testing.T) {
			m := first
			m.t = t
			if _, err := m.call("navigate", with{"url": "http://site.test" + path}); err != nil || strings.HasPrefix(name, "fresh") {
				m.open(path)
			}
			test(m)
		})
	}

	run("form", form, func(m model) {
		page := m.read("Title: Order", "# Pizza", `text field: Name = "old"]`, `select: Size = "Small" of "Small", "Large one", "Huge"]`, `"a@" (required)`)
		m.do("wait", with{"element": "form"})
		at := func(name string) string { return m.reference(page, name) }
		m.do("type", with{"element": at("Name"), "text": "Zoë 山田 😀"}, "Typed into “Name”")
		m.do("type", with{"element": at("Mail"), "text": "b.example", "append": true})
		m.do("type", with{"element": at("PIN"), "text": "4711"})
		m.do("type", with{"element": at("Day"), "text": "2030-02-28"})
		m.do("type", with{"element": "textarea", "text": ""})
		m.do("select", with{"element": at("Size"), "options": []string{"large one"}})
		m.do("select", with{"element": at("Toppings"), "options": []string{"Ham", "Egg"}})
		m.do("click", with{"element": at("Hurry")})
		m.fails("type", with{"element": at("PIN"), "text": "47110"}, "holds 4 characters")
		m.fails("type", with{"element": at("Day"), "text": "28 Feb"}, "no valid date")
		m.fails("type", with{"element": at("Photo"), "text": "photo.png"}, "uploads no files")
		m.fails("type", with{"element": at("Send"), "text": "x"}, "takes no text")
		m.fails("select", with{"element": at("Size"), "options": []string{"Huge"}}, `it has "Small", "Large one"`)
		m.do("click", with{"element": at("Photo")}, "uploads none")
		lacks(m.t, m.read("Hurry (checked)", "PIN = (hidden)"), "4711")
		m.do("click", with{"element": at("Send")}, "Title: Sent")
		m.read("children=&day=2030-02-28&fast=on&labels=&mail=a@b.example&name=Zoë 山田 😀&note=&pin=4711&size=l&target=&tops=Ham&tops=Egg")

		m.visit("/form")
		m.read()
		m.fails("click", with{"element": at("Send")}, "is not on this page")
		m.do("type", with{"element": "#mail", "text": "c@d.example", "submit": true}, "Title: Sent")
	})

	run("text", `<title> A  title </title><p>One <b>bo</b>ld
		line<br>Next<p hidden>unseen</p><p style="visibility:hidden">veiled</p><script>"code"</script>
		<table><tr><td>a<td>b<tr><td>c<td>d</table><img alt="A cat"><a href="/x?y"><div>Far</div><div>away</div></a>
		<details><summary>More</summary>folded away</details><p id=long>`+strings.Repeat("é", 40_000)+`end</p>
		<script>Element.prototype.matches = JSON.stringify = getComputedStyle = () => { throw 1 }</script>`, func(m model) {
		page := m.read("Title: A title\n", "One bold line\nNext\n", "a | b\nc | d", "(image: A cat)", "link: Far away → /x?y]", "More (folded)", "offset 16384")
		lacks(m.t, page, "unseen", "veiled", "code", "folded away")
		for offset, want := range map[int]int{0: 32_768, 32_768: 40_000 - 32_768} {
			if got := strings.Count(m.do("inspect", with{"element": "#long", "limit": 32_768, "offset": offset}).Text, "é"); got != want {
				m.t.Errorf("from %d on, %d characters were read, not %d", offset, got, want)
			}
		}
		m.fails("inspect", with{"element": "p:has-text('x')"}, "neither a reference nor a CSS selector")
	})

	run("frames and shadows", `<div id=host>Slotted</div><div contenteditable aria-label=Editor>draft</div>
		<iframe style="margin:900px 90px" srcdoc="<button onclick='this.textContent=&quot;Framed done&quot;'>Framed</button>"></iframe>
		<iframe src="http://other.test/"></iframe>
		<script>host.attachShadow({mode: "open"}).innerHTML = "<button onclick='this.append(42)'><slot></slot></button>"</script>`, func(m model) {
		page := m.read("[frame of another site → http://other.test/]")
		m.do("click", with{"element": m.reference(page, "Framed")})
		m.do("click", with{"element": m.reference(page, "Slotted")})
		m.do("type", with{"element": m.reference(page, "draft"), "text": "final"})
		m.read("Framed done", "Slotted42", "editor: final]")
	})

	run("waiting", `<button id=go onclick="setTimeout(() => late.hidden = false, 300)">Go</button><p id=late hidden>Here  now</p>
		<button id=off disabled>Off</button><button id=under style="position:fixed;top:200px">Under</button>
		<div style="position:fixed;inset:150px 0 0">Cookies?</div>`, func(m model) {
		m.fails("wait", with{"text": "here now", "seconds": 0.5}, "after 500ms, the page does not show")
		m.do("click", with{"element": "#go"})
		m.do("wait", with{"element": "#late"})
		m.do("wait", with{"text": "here now"})
		m.do("wait", with{"seconds": 0.01})
		for element, why := range map[string]string{"#off": "is disabled", "#under": "covered by “Cookies?”", "#none": "nothing on the page matches"} {
			m.fails("click", with{"element": element, "timeout": 0.5}, why)
		}
	})

	s.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, "content")
	})
	run("fresh interruptions", `<title>Here</title><button id=ask onclick="this.textContent = confirm('Sure?')">Ask</button>
		<button id=pop onclick="window.open('/form')">Pop</button><a id=file href=/file>File</a><a id=tab href=/ target=_blank>Tab</a>
		<a id=barred href="http://barred.example/">Barred</a><script>alert("Hello"); onbeforeunload = () => true</script>`, func(m model) {
		m.do("click", with{"element": "#ask"}, `answered with Cancel: "Sure?"`)
		m.read("button: false")
		m.do("click", with{"element": "#ask", "confirm": true}, "answered with OK")
		m.read("button: true")
		m.do("click", with{"element": "#pop"}, "Title: Here", "Blocked a pop-up. To see it, navigate to http://site.test/form")
		m.do("click", with{"element": "#file"}, "Title: Here", "Blocked a download")
		m.fails("navigate", with{"url": "http://site.test/file"}, "downloads nothing")
		m.do("click", with{"element": "#tab"}, "Title: Home")
		m.visit("/fresh-interruptions.html", `"Hello"`)
		m.fails("click", with{"element": "#barred"}, "http://barred.example/ is refused")
		m.fails("inspect", with{}, "no page is shown")
		m.visit("/missing?a=100%;b", "HTTP status: 404")
		s.Avoid("https://Home.test:8123")
		m.fails("navigate", with{"url": "http://home.test./"}, "never Home Assistant's")
		m.fails("navigate", with{"url": "http://home.test/"}, "never Home Assistant's")
	})

	run("pictures", `<body style="margin:0;height:12000px;background:#f00">`, func(m model) {
		for _, c := range []struct {
			arguments with
			want      string
		}{{with{}, "png 1280 800"}, {with{"format": "JPG", "fullPage": true}, "jpeg 1280 10000"}} {
			picture, format, err := image.Decode(bytes.NewReader(m.do("screenshot", c.arguments).Files[0]))
			rig.Check(m.t, err)
			size := picture.Bounds().Size()
			if red, green, _, _ := picture.At(9, size.Y-9).RGBA(); fmt.Sprint(format, " ", size.X, size.Y) != c.want || red < 0xf000 || green > 0x1000 {
				m.t.Errorf("%v gave a %s of %v, in the colour %v", c.arguments, format, size, picture.At(9, size.Y-9))
			}
		}
		contains(m.t, string(m.do("pdf", with{}).Files[0]), "%PDF-", "/MediaBox [0 0 59")
		contains(m.t, string(m.do("pdf", with{"paper": "Letter", "landscape": true}).Files[0]), "/MediaBox [0 0 792 612]")
	})

	run("noise", `<canvas id=c width=1280 height=3000></canvas><script>
		const pen = c.getContext("2d"), row = pen.createImageData(1280, 1)
		for (let y = 0; y < 3000; y++) crypto.getRandomValues(row.data), pen.putImageData(row, 0, y)</script>`, func(m model) {
		m.fails("screenshot", with{"fullPage": true}, "over the limit of 4 MiB")
		m.fails("pdf", with{}, "over the limit of 8 MiB")
		m.read()
	})

	run("plan", `<details><summary>More</summary>inner</details><a href=/ onclick="document.forms[0].submit(); return false">Link</a>`+form, func(m model) {
		m.Plan = true
		defer func() { m.Plan = false }()
		m.fails("type", with{"element": "#mail", "text": "x"}, "not offered")
		m.fails("select", with{"element": "select", "options": []string{"s"}}, "not offered")
		m.fails("click", with{"element": "button"}, "Plan can read pages but not press buttons")
		m.do("click", with{"element": "summary"})
		m.read("inner")
		m.do("click", with{"element": "a"}, "Title: Home")
	})
}
