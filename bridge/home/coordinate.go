package home

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// preciseDecimals is the precision from which an unlabelled number can be taken for a coordinate.
	preciseDecimals = 4
	// nearbyDegrees is the distance within which a precise number counts as close to a known coordinate.
	nearbyDegrees = 0.05
	// labelContext is the number of bytes before a number that are searched for its label.
	labelContext = 64
)

// A decimal is a number with a fraction that could be a coordinate. Its sign is not part of it.
type decimal struct {
	start, end   int // byte offsets
	value        float64
	decimalCount int
}

func isDigitAt(text string, index int) bool {
	return index >= 0 && index < len(text) && text[index] >= '0' && text[index] <= '9'
}

// findDecimals returns the numbers up to 180 with a fraction, except those within a time of day, a version or an IP address.
func findDecimals(text string) (decimals []decimal) {
	for point := 1; point < len(text); point++ {
		if text[point] != '.' || !isDigitAt(text, point-1) || !isDigitAt(text, point+1) {
			continue
		}
		start, end := point, point+1
		for isDigitAt(text, start-1) {
			start--
		}
		for isDigitAt(text, end) {
			end++
		}
		if strings.HasSuffix(text[:start], "%") && point-start > 2 { // a URL escape, such as %20
			start += 2
		}
		isContinuation := isDigitAt(text, start-2) && (text[start-1] == '.' || text[start-1] == ':')
		isContinued := isDigitAt(text, end+1) && text[end] == '.' || strings.HasPrefix(text[end:], "e-") || strings.HasPrefix(text[end:], "e+")
		if value, err := strconv.ParseFloat(text[start:end], 64); err == nil && value <= 180 && !isContinuation && !isContinued {
			decimals = append(decimals, decimal{start, end, value, end - point - 1})
		}
	}
	return decimals
}

// replaceDecimals replaces each of decimals, which are in text, with what replace returns for its index and its digits.
func replaceDecimals(text string, decimals []decimal, replace func(index int, digits string) string) string {
	if len(decimals) == 0 {
		return text
	}
	var out strings.Builder
	copiedEnd := 0
	for index, d := range decimals {
		out.WriteString(text[copiedEnd:d.start])
		out.WriteString(replace(index, text[d.start:d.end]))
		copiedEnd = d.end
	}
	out.WriteString(text[copiedEnd:])
	return out.String()
}

// afterLabel matches from the end of a label to its number: closing quotes, Jinja filters, an operator, and the first number of a pair.
const afterLabel = `["'\\\])]*(?: ?\| ?\w+(?:\([^()]*\))?)*[ )]*(?:[:=<>!,-]{1,2}|is|of|was|became)?[\s"'\\(\[]*(?:-?[\d.]+["']?\s*,\s*["']?)?-?$`

var (
	coordinateLabel = pattern(`(?i)(?:latitude|longitude|coordinates?|(?:^|[^a-z])(?:lat|lon|lng|lat_?lo?ng?|gps|geo|coords?)|(?-i:[a-z](?:Lat|Lon|Lng))|\b(?:distance|closest)\()` + afterLabel)
	// ambiguousLabel matches labels that also have other meanings, so that their number needs 3 decimals.
	ambiguousLabel = pattern(`(?i)(?:location|(?:^|[^a-z])(?:long|ll))` + afterLabel)
	colorLabel     = pattern(`(?i)(?:colou?r|\bhs|\bxy)` + afterLabel)
	pairSeparator  = pattern(`^°?(?: ?[NS])?\\?["']?\s*(?:,|%2[Cc])(?:\s|%20|\+)*\\?["']?-?$`)
	// coordinateEntityID matches the id of an entity whose state is a latitude or a longitude.
	coordinateEntityID = pattern(`^(?:sensor|number|input_number|text|input_text)\.(?:\w+_)?(?:latitude|longitude|lat|lon|lng|gps_long)(?:_\d+)?$`)
	// locationKeyword matches a template or a configuration that reads coordinates.
	locationKeyword = pattern(`(?i)latitude|longitude|(?:\b|_)(?:lat|lon|lng|gps)\b`)
)

// A coordinateFilter rounds coordinates to 0.1°, which is 11 km at most. The zero value
// recognises them by their labels and as pairs; knownValues finds the unlabelled ones.
type coordinateFilter struct {
	isDisabled  bool            // the user has switched exact coordinates on
	knownValues []float64       // the absolute values of the home's current coordinates
	entityIDs   map[string]bool // the entities whose state equals one of knownValues

	includesNearby  bool // also round a precise number that is close to one of knownValues
	includesPrecise bool // also round every precise number, and a shortened form of one of knownValues

	// onRound, if set, is called for each coordinate with its JSON key, and returns the digits to show.
	onRound func(key, exact, rounded string) string
}

func (f coordinateFilter) isCoordinateEntity(id string) bool {
	return f.entityIDs[id] || (strings.Contains(id, "la") || strings.Contains(id, "lo") || strings.Contains(id, "lng")) && coordinateEntityID().MatchString(id)
}

// roundText rounds the coordinates in text. It is idempotent.
func (f coordinateFilter) roundText(text string) string { return f.roundValue("", "", text) }

// roundState rounds a state of the entity id.
func (f coordinateFilter) roundState(id, state string) string {
	if f.isCoordinateEntity(id) {
		return f.roundValue("", "latitude", state)
	}
	return f.roundText(state)
}

// roundValue rounds the coordinates in text as if it followed "label: ". key is passed to onRound.
func (f coordinateFilter) roundValue(key, label, text string) string {
	if f.isDisabled {
		return text
	}
	text = f.roundDMS(key, text)
	decimals := findDecimals(text)
	return replaceDecimals(text, decimals, func(index int, digits string) string {
		d := decimals[index]
		if d.decimalCount < 2 || math.Round(d.value*10)/10 == d.value {
			return digits
		}
		if !f.matchesKnownValue(d) && !hasCoordinateLabel(label, text, d) && !isInPair(label, text, decimals, index) {
			return digits
		}
		return f.formatRounded(key, digits, d.value)
	})
}

// formatRounded returns the digits to show for a coordinate of degrees that is written as exact. key is passed to onRound.
func (f coordinateFilter) formatRounded(key, exact string, degrees float64) string {
	rounded := strconv.FormatFloat(degrees, 'f', 1, 64)
	if f.onRound != nil {
		return f.onRound(key, exact, rounded)
	}
	return rounded
}

func (f coordinateFilter) matchesKnownValue(d decimal) bool {
	isPrecise := d.decimalCount >= preciseDecimals
	if isPrecise && f.includesPrecise {
		return true
	}
	tolerance := -1.0
	switch {
	case isPrecise && f.includesNearby && d.value >= 1: // below 1 are many prices and colours
		tolerance = nearbyDegrees
	case isPrecise || f.includesPrecise:
		tolerance = math.Pow10(-d.decimalCount) // the known value, rounded or truncated
	case d.decimalCount == preciseDecimals-1:
		tolerance = 0
	}
	return slices.ContainsFunc(f.knownValues, func(known float64) bool { return math.Abs(known-d.value) <= tolerance })
}

func getPrecedingText(label, text string, d decimal) string {
	if d.start >= labelContext || label == "" {
		return text[max(d.start-labelContext, 0):d.start]
	}
	return label + ": " + text[:d.start]
}

func hasCoordinateLabel(label, text string, d decimal) bool {
	preceding := getPrecedingText(label, text, d)
	return coordinateLabel().MatchString(preceding) || d.decimalCount > 2 && ambiguousLabel().MatchString(preceding)
}

// isInPair reports whether decimals[index] is one of two precise numbers with a comma between them, before an optional altitude.
func isInPair(label, text string, decimals []decimal, index int) bool {
	isJoinedToNext := func(i int) bool {
		return i >= 0 && i+1 < len(decimals) && pairSeparator().MatchString(text[decimals[i].end:decimals[i+1].start])
	}
	if isJoinedToNext(index - 1) {
		index--
	}
	if isJoinedToNext(index-1) || !isJoinedToNext(index) {
		return false
	}
	first, second := decimals[index], decimals[index+1]
	if isJoinedToNext(index+1) && (decimals[index+2].decimalCount >= preciseDecimals-1 || isJoinedToNext(index+2)) {
		return false // a series of measurements
	}
	return min(first.decimalCount, second.decimalCount) >= preciseDecimals-1 && max(first.decimalCount, second.decimalCount) >= preciseDecimals &&
		min(first.value, second.value) <= 90 && max(first.value, second.value) >= 1 && !colorLabel().MatchString(getPrecedingText(label, text, first))
}

// stateKeys hold a state of the entity that the entity_id beside them names.
var stateKeys = []string{"state", "from", "to", "above", "below", "value"}

// roundDocument rounds the coordinates in a JSON document.
func (f coordinateFilter) roundDocument(document gjson.Result) gjson.Result {
	return gjson.Parse(f.roundJSON("", "", document))
}

func (f coordinateFilter) roundJSON(key, label string, value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		if rounded := f.roundValue(key, label, value.Str); rounded != value.Str {
			return quote(rounded)
		}
		return value.Raw
	case !isNested(value) || isNumberList(value):
		return f.roundValue(key, label, value.Raw)
	case value.IsArray():
		return rebuild(value, func(_, item gjson.Result) string { return f.roundJSON(key, label, item) })
	}
	holdsCoordinateState := slices.ContainsFunc(stringsOf(value.Get("entity_id")), f.isCoordinateEntity)
	return rebuild(value, func(itemKey, item gjson.Result) string {
		if holdsCoordinateState && slices.Contains(stateKeys, itemKey.Str) {
			return f.roundJSON(itemKey.Str, "latitude", item)
		}
		return f.roundJSON(itemKey.Str, itemKey.Str, item)
	})
}

// isNumberList reports whether value is a list of numbers, which may be quoted.
func isNumberList(value gjson.Result) bool {
	return value.IsArray() && !slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return !number().MatchString(item.String()) })
}

// withCoordinatesOf returns a filter that also knows the coordinates in document.
func (f coordinateFilter) withCoordinatesOf(document gjson.Result) coordinateFilter {
	collector := f
	f.knownValues = slices.Clone(f.knownValues)
	collector.onRound = func(_, exact, rounded string) string {
		if value, isNumber := parseNumber(exact); isNumber {
			f.knownValues = append(f.knownValues, value)
		}
		return rounded
	}
	collector.roundDocument(document)
	return f
}

// forSource returns a stricter filter for a template or a configuration, and for
// its results, where a coordinate can appear under any name or under none.
func (f coordinateFilter) forSource(source string) coordinateFilter {
	f.includesNearby = true
	f.includesPrecise = locationKeyword().MatchString(source)
	for id := range f.entityIDs {
		f.includesPrecise = f.includesPrecise || strings.Contains(source, id)
	}
	return f
}
