package home

import (
	"strconv"
	"strings"
)

const (
	degreeSigns = "°º˚"
	dmsNumber   = `(\d{1,2}(?:[.,]\d+)?)`
	minuteSign  = `(?:''|['′’])` // YAML doubles an apostrophe within single quotes
	secondSign  = `(?:\\?"|'{4}|'{2}|′′|’’|[″”])`
	hemisphere  = `[NSEWO]` // O is east in German, and west in the Romance languages
)

var (
	// dmsAngle matches degrees, minutes and optional seconds, as in 52°22'23.2".
	// Its groups are the angle, degrees, minutes, seconds with their sign, and seconds without it.
	dmsAngle           = pattern(`((\d{1,3}) ?[` + degreeSigns + `] ?` + dmsNumber + `(?: ?` + minuteSign + `(?: ?` + dmsNumber + ` ?` + secondSign + `|` + dmsNumber + `)?)?)`)
	trailingHemisphere = pattern(`^ ?` + hemisphere + `(?:\PL|$)`)
	leadingHemisphere  = pattern(`(?:^|\PL)` + hemisphere + ` ?$`)
)

// roundDMS replaces each coordinate in degrees, minutes and seconds with rounded decimal degrees. key is passed to onRound.
// The degree sign is replaced too, so that an edit can swap the decimal for the original text.
func (f coordinateFilter) roundDMS(key, text string) string {
	if !strings.ContainsAny(text, degreeSigns) {
		return text
	}
	var angles []decimal
	for _, match := range dmsAngle().FindAllStringSubmatchIndex(text, -1) {
		if angle, isCoordinate := parseDMS(text, match); isCoordinate {
			angles = append(angles, angle)
		}
	}
	return replaceDecimals(text, angles, func(index int, exact string) string { return f.formatRounded(key, exact, angles[index].value) })
}

// parseDMS converts match, the submatch indexes of dmsAngle in text. It rejects a temperature that another number follows, as in 180° 25'.
func parseDMS(text string, match []int) (angle decimal, isCoordinate bool) {
	getGroup := func(group int) string {
		if match[2*group] < 0 {
			return ""
		}
		return text[match[2*group]:match[2*group+1]]
	}
	parsePart := func(digits string) float64 {
		value, _ := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64) // 0 for an absent part
		return value
	}
	start, end := match[2], match[3]
	minutes := getGroup(3)
	seconds := getGroup(4) + getGroup(5)
	value := parsePart(getGroup(2)) + parsePart(minutes)/60 + parsePart(seconds)/3600

	isWithinNumber := isDigitAt(text, start-1) || isDigitAt(text, start-2) && text[start-1] == '.' || isDigitAt(text, end)
	hasMinuteSign := end > match[7]
	hasHemisphere := trailingHemisphere().MatchString(text[end:]) || leadingHemisphere().MatchString(text[max(start-labelContext, 0):start])
	hasFraction := strings.ContainsAny(minutes, ".,")
	isPrecise := getGroup(4) != "" || hasMinuteSign && hasFraction
	isCoordinate = isPrecise || hasHemisphere && (hasMinuteSign || hasFraction && len(minutes) >= len("0.000"))
	return decimal{start: start, end: end, value: value}, isCoordinate && !isWithinNumber && value <= 180
}
