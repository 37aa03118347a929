package inside

import (
	"testing"
	"time"
)

func TestSettingTheClockMovesOnlyItsWallReading(t *testing.T) {
	const year = 365 * 24 * time.Hour
	defer setClock(0)
	before := Now()
	setClock(-year)
	if wall := Since(before.Round(0)); wall > -year/2 {
		t.Errorf("by the wall clock, %v have passed", wall)
	}
	if elapsed := Since(before); elapsed < 0 || elapsed > year/2 {
		t.Errorf("by the monotonic clock, %v have passed", elapsed)
	}
}
