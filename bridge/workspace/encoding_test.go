package workspace

import (
	"os"
	"strings"
	"testing"
)

func TestLegacyTextIsReadAndSavedInTheChosenEncoding(t *testing.T) {
	for _, testCase := range []struct{ label, name, content, text, addedText, addedBytes string }{
		{"cp1250", "Windows-1250", "Bad\r\n\xa3azienka\r\n", "Bad\nŁazienka\n", "ż", "\xbf"},
		{"Shift-JIS", "Shift_JIS", "a\n\x93\xfa\x96\x7b\n", "a\n日本\n", "語", "\x8c\xea"},
		{"koi8-r", "KOI8-R", "a\n\xc4\xcf\xcd\n", "a\nдом\n", "а", "\xc1"},
		{"utf-16le", "UTF-16LE", "a\x00\n\x00", "a\n", "é", "\xe9\x00"},
	} {
		root := opened(t, "é")
		must(t, os.WriteFile(root.Dir()+"/a", []byte(testCase.content), 0o644))
		if _, err := root.ReadText("a", ""); err == nil || code(err) != "not_text" && !strings.Contains(err.Error(), "Line 2 of this file is not valid UTF-8") {
			t.Errorf("%s with no encoding chosen gave %v", testCase.name, err)
		}
		preview, err := root.ReadText("a", testCase.label)
		must(t, err, root.folders.SetEncoding("ws", testCase.label))
		remembered, err := root.ReadText("a", "")
		if err != nil || preview != remembered || preview.Text != testCase.text || preview.Encoding != testCase.name {
			t.Errorf("%s gave %+v, then %+v, %v", testCase.name, preview, remembered, err)
		}
		if other, err := root.ReadText("é", ""); err != nil || other.Text != "é" {
			t.Errorf("with %s chosen, a UTF-8 file gave %+v, %v", testCase.name, other, err)
		}
		_, err = root.SaveText("a", FileEdit{Text: testCase.text + testCase.addedText, Version: preview.Version})
		if saved, _ := os.ReadFile(root.Dir() + "/a"); err != nil || string(saved) != testCase.content+testCase.addedBytes {
			t.Errorf("%s was saved as %q, %v", testCase.name, saved, err)
		}
	}
}

func TestEncodingErrorsNameTheCause(t *testing.T) {
	for label, expected := range map[string]string{"klingon": "bad_encoding", "iso-2022-kr": "bad_encoding", "shift_jis": "unknown_encoding"} {
		if _, err := DecodeAs([]byte("a\x93"), label); code(err) != expected {
			t.Errorf("decoding as %s gave %v, expected %s", label, err, expected)
		}
	}
	content := []byte("\xa3")
	_, err := FileEdit{Text: "Łódź 家", Version: versionOf(content), Encoding: "windows-1250"}.Applied(content)
	if code(err) != "bad_character" || !strings.Contains(err.Error(), "'家'") {
		t.Errorf("saving an unrepresentable character gave %v", err)
	}
}
