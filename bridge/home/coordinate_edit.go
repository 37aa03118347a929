package home

import (
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"
)

// A roundedConfig is a configuration as the model reads it, with what is needed to put the exact
// coordinates back into an edit of it. Two values that round alike are spelled 52.4 and 52.40.
type roundedConfig struct {
	document    gjson.Result
	coordinates map[string]*roundedCoordinate // by spelling
}

type roundedCoordinate struct {
	exact           string
	keys            map[string]bool // the JSON keys under which it appears
	occurrenceCount int
}

// roundConfig numbers the secrets of config and rounds its coordinates.
func (f coordinateFilter) roundConfig(config gjson.Result) roundedConfig {
	redacted, _ := numberSecrets(config)
	result := roundedConfig{coordinates: map[string]*roundedCoordinate{}}
	literalCounts := countDecimals(redacted)
	f = f.withCoordinatesOf(redacted).forSource(redacted.Raw)
	f.onRound = func(key, exact, spelling string) string {
		for literalCounts[spelling] > 0 || result.coordinates[spelling] != nil && result.coordinates[spelling].exact != exact {
			spelling += "0"
		}
		if result.coordinates[spelling] == nil {
			result.coordinates[spelling] = &roundedCoordinate{exact: exact, keys: map[string]bool{}}
		}
		result.coordinates[spelling].keys[key] = true
		result.coordinates[spelling].occurrenceCount++
		return spelling
	}
	result.document = f.roundDocument(redacted)
	return result
}

// rewriteDecimals replaces each decimal in document's values with what replace returns for its JSON key and its digits.
func rewriteDecimals(document gjson.Result, replace func(key, digits string) string) gjson.Result {
	return rewrite(document, "", func(key string, value gjson.Result) (string, bool) {
		replaceAll := func(text string) string {
			return replaceDecimals(text, findDecimals(text), func(_ int, digits string) string { return replace(key, digits) })
		}
		switch value.Type {
		case gjson.Number:
			return replaceAll(value.Raw), true
		case gjson.String:
			text := replaceAll(value.Str)
			return quote(text), text != value.Str
		}
		return "", false
	})
}

// countDecimals counts the decimals in document by their spelling.
func countDecimals(document gjson.Result) map[string]int {
	counts := map[string]int{}
	rewriteDecimals(document, func(_, digits string) string {
		counts[digits]++
		return digits
	})
	return counts
}

// restoreCoordinates returns edited with the exact value of each rounded coordinate that kept its spelling
// and its key. If one was respelled or moved to another key, it fails instead of storing the rounded value.
func (c roundedConfig) restoreCoordinates(edited gjson.Result) (gjson.Result, error) {
	if len(c.coordinates) == 0 {
		return edited, nil
	}
	restoredCounts := map[string]int{}
	restored := rewriteDecimals(edited, func(key, digits string) string {
		if coordinate := c.coordinates[digits]; coordinate != nil && coordinate.keys[key] {
			restoredCounts[digits]++
			return coordinate.exact
		}
		return digits
	})
	shownCounts := countDecimals(c.document)
	editedCounts := countDecimals(edited)
	for spelling, coordinate := range c.coordinates {
		missingCount := coordinate.occurrenceCount - restoredCounts[spelling]
		removedCount := countEqualValues(shownCounts, spelling) - countEqualValues(editedCounts, spelling)
		if missingCount > max(removedCount, 0) {
			return gjson.Result{}, fmt.Errorf("%s stands for an exact coordinate, which is kept only if it stays under the same key, "+
				"spelled as get_config gave it, trailing zeros included", spelling)
		}
	}
	return restored, nil
}

// countEqualValues sums the counts of the spellings that are numerically equal to spelling.
func countEqualValues(counts map[string]int, spelling string) (total int) {
	expected, _ := strconv.ParseFloat(spelling, 64) // findDecimals has parsed it
	for digits, occurrenceCount := range counts {
		if value, _ := strconv.ParseFloat(digits, 64); value == expected {
			total += occurrenceCount
		}
	}
	return total
}
