package cli

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

// Text on stdin arrives as it was written, with or without a byte order mark, and in UTF-16 too.
func FuzzStdin(f *testing.F) {
	for _, seed := range []string{"", "a", "Hello\r\n", "é😀\n", "caf\xe9", "\xff", "\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read := func(input string) (string, error) {
			cmd := new(cobra.Command)
			cmd.SetContext(t.Context())
			cmd.SetIn(iotest.HalfReader(strings.NewReader(input)))
			return textOf(cmd, "-")
		}
		if strings.HasPrefix(text, "\ufeff") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			return
		}
		forms := []string{text, "\ufeff" + text}
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			for _, form := range forms {
				if got, err := read(form); err == nil {
					t.Errorf("%q is no text, and was read as %q", form, got)
				}
			}
			return
		}
		little, big := []byte{0xff, 0xfe}, []byte{0xfe, 0xff}
		for _, unit := range utf16.Encode([]rune(text)) {
			little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
		}
		for _, form := range append(forms, string(little), string(big)) {
			if got, err := read(form); got != text || err != nil {
				t.Errorf("%q was read as %q, %v", form, got, err)
			}
		}
	})
}

// Text that begins with a dash stays where it was typed: among the arguments, or as a flag's value.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{"- buy milk", "-- so", "--mode is wrong", "-5 degrees", "-\n", "plain words", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.HasPrefix(text, "-") && text != "-" && !freeText.MatchString(text) {
			return // it is a flag
		}
		for _, c := range []struct{ typed, want []string }{
			{[]string{"ID", text, "--json"}, []string{"ID", text, ""}},
			{[]string{text, "second"}, []string{text, "second", ""}},
			{[]string{"--json", text, text}, []string{text, text, ""}},
			{[]string{"--title", text, "ID", text}, []string{"ID", text, text}},
			{[]string{"--title", "--", "ID", "--", text}, []string{"ID", text, "--"}},
		} {
			got := []string{}
			root, cmd := &cobra.Command{Use: "root", SilenceErrors: true, SilenceUsage: true}, &cobra.Command{Use: "set"}
			title := cmd.Flags().String("title", "", "")
			cmd.Flags().Bool("json", false, "")
			cmd.Run = func(_ *cobra.Command, args []string) { got = append(args, *title) }
			root.AddCommand(group("task", "", cmd))
			root.SetArgs(arguments(root, append([]string{"task", "set"}, c.typed...)))
			if err := root.Execute(); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%q was read as %q, %v", c.typed, got, err)
			}
		}
	})
}

// A length of time means what it does to Go, where Go can read it, and no less with spaces or in capitals.
func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"15m", "1h30m", "1.5h", "90s", "500ms", "1ms", "-5m", "1,5h", "1.2.3h", "2 days", "99999999999999999999w", "5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		got, err := countOf(typed, time.Second)
		if err != nil {
			return
		}
		if padded, err := countOf(" "+strings.ToUpper(typed)+" ", time.Second); got < 0 || padded != got {
			t.Errorf("it is %d, and padded %d, %v", got, padded, err)
		}
		if want, err := time.ParseDuration(typed); err == nil && math.Abs(min(want.Seconds(), math.MaxInt32)-float64(got)) > 0.51 {
			t.Errorf("it is %d seconds, want %v", got, want)
		}
	})
}

// However a text is cut into writes, a terminal gets no control of it, and all of the rest.
func FuzzTerminal(f *testing.F) {
	for _, seed := range []string{"plain\n", "\x1b]52;c;aGk=\a", "a\r\nb\rc", "\u009b2J", "\u202eabc", "é😀"} {
		for cut := range uint(4) {
			f.Add(seed, cut)
		}
	}
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		var whole, parts strings.Builder
		cut %= uint(len(text) + 1)
		one, two := &visible{Writer: &whole}, &visible{Writer: &parts}
		_, err := one.Write([]byte(text))
		_, first := two.Write([]byte(text[:cut]))
		_, second := two.Write([]byte(text[cut:]))
		if err := errors.Join(err, first, second); err != nil || parts.String() != whole.String() {
			t.Errorf("whole it shows as %q, and cut as %q, %v", &whole, &parts, err)
		}
		driving := func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
		}
		if shown := whole.String(); strings.ContainsFunc(shown, driving) || !utf8.ValidString(shown) || utf8.ValidString(text) && !strings.ContainsFunc(text, driving) && shown != text {
			t.Errorf("it shows as %q", shown)
		}
	})
}
