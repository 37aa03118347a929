package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"codexbridge/bridge/chat"
)

// freeText matches an argument that begins with a dash and yet cannot be a flag, such as "- buy milk".
var freeText = regexp.MustCompile(`^-[^=\s]*\s`)

// arguments lets text begin with a dash: it moves that, and the arguments after it, behind "--".
func arguments(root *cobra.Command, args []string) []string {
	if !slices.ContainsFunc(args, freeText.MatchString) {
		return args
	}
	cmd, _, _ := root.Find(args)
	var front, back []string
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		name, long := strings.CutPrefix(args[0], "--")
		if flag := cmd.Flag(name); long && flag != nil && flag.NoOptDefVal == "" && len(args) > 1 {
			front, args = append(front, args[:2]...), args[1:] // with its value, whatever that looks like
		} else if freeText.MatchString(args[0]) || back != nil && (args[0] == "-" || !strings.HasPrefix(args[0], "-")) {
			back = append(back, args[0])
		} else {
			front = append(front, args[0])
		}
	}
	return slices.Concat(front, []string{"--"}, back, args[min(1, len(args)):])
}

// textOf returns an argument's text, or stdin's for "-".
func textOf(cmd *cobra.Command, arg string) (text string, err error) {
	if text = arg; arg == "-" {
		if isTerminal(cmd.InOrStdin()) {
			fmt.Fprintln(cmd.ErrOrStderr(), "Type or paste, then press Enter and Ctrl+D.")
		}
		text, err = readStdin(cmd, func(in io.Reader) (string, error) {
			all, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), chat.MaxMessage+1))
			return string(all), err
		})
	}
	switch {
	case err != nil:
		return "", err
	case len(text) > chat.MaxMessage:
		return "", chat.ErrTooLong
	case !utf8.ValidString(text):
		return "", errors.New("the text is not UTF-8; save it in that encoding")
	case strings.Contains(text, "\x00"):
		return "", errors.New("the text holds zero bytes, as a binary file or UTF-16 does; save it as UTF-8")
	}
	return text, nil
}

// readLine takes the end of the input for the end of a line.
func readLine(cmd *cobra.Command) (string, error) {
	return readStdin(cmd, func(in io.Reader) (string, error) {
		line, _ := bufio.NewReader(io.LimitReader(in, chat.MaxMessage)).ReadString('\n')
		return strings.TrimSpace(line), nil
	})
}

// readStdin gives up at Ctrl+C, which no read notices. The read then ends with the program.
func readStdin(cmd *cobra.Command, read func(io.Reader) (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read(cmd.InOrStdin())
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-cmd.Context().Done():
		return "", cmd.Context().Err()
	}
}

var errUnconfirmed = errors.New("nothing was deleted; confirm with --yes")

// asking gives a command the flag with which confirm does not ask.
func asking(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return cmd
}

// confirm puts a question on the terminal. Without one, the answer is no.
func confirm(cmd *cobra.Command, question string) bool {
	if sure, _ := cmd.Flags().GetBool("yes"); sure || !isTerminal(cmd.InOrStdin()) {
		return sure
	}
	fmt.Fprint(inert(cmd.ErrOrStderr()), question, " [y/N] ")
	line, _ := readLine(cmd)
	return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes")
}
