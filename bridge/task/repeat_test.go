package task

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestCronLinesAsPeopleTypeThem(t *testing.T) {
	times := func(line string) []time.Time {
		schedule, err := ParseCron(line, time.UTC)
		if err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		return Upcoming(schedule, at("2027-01-01T00:00:00Z"), 12)
	}
	for typed, clean := range map[string]string{
		"  0   7 *\t* *\r\n": "0 7 * * *", "0\u00a07 * * *": "0 7 * * *", "00 07 * * ?": "0 7 * * *",
		"0 7 * * MON-fri": "0 7 * * 1,2,3,4,5", "0 7 * * Monday – Friday": "0 7 * * 1-5", "0 7 1, 15 JAN,july *": "0 7 1,15 1,7 *",
		"0 7 * * 7": "0 7 * * 0", "0 7 * * 5-7": "0 7 * * 0,5,6", "0 7 * * sat-SUN": "0 7 * * 0,6", "0 7 * * 0-7": "0 7 * * *",
		"0 7 * * 1-7/2": "0 7 * * 0,1,3,5", "0 7 * * 2-7/2": "0 7 * * 2,4,6", "0 7 * * 7-2": "0 7 * * 0,1,2", "0 7 * * 7-7": "0 7 * * 0",
		"0 7 * * sun-sun": "0 7 * * 0", "0 7 * * 6,7": "0 7 * * 0,6", "*/60 * * * *": "0 * * * *",
		" @Daily ": "0 0 * * *", "@weekly": "0 0 * * sun", "@hourly": "0 */1 * * *",
	} {
		equal(t, typed, times(typed), times(clean))
	}
	equal(t, "a day of the month or of the week", times("0 0 5 * fri")[:2], []time.Time{at("2027-01-05T00:00:00Z"), at("2027-01-08T00:00:00Z")})
	leap, _ := ParseCron("0 0 29 2 *", time.UTC)
	equal(t, "the leap day after 2096's", leap.Next(at("2096-03-01T00:00:00Z")), at("2104-02-29T00:00:00Z"))

	for line, words := range map[string]string{
		"": "five fields", "0 0 7 * * *": "has 6", "60 * * * *": "minute field", "*/90 * * * *": "minute field", "*/0 * * * *": "minute field",
		"*-5 * * * *": "minute field", "1,,2 * * * *": "minute field", "0 24 * * *": "hour field", "0 22-2 * * *": "hour field",
		"0 7 0 * *": "day of the month field", "0 7 L * *": "day of the month field", "0 7 * 13 *": "month field", "0 7 * mon *": "month field",
		"0 7 * * 8": "day of the week field", "0 7 * * 1#2": "day of the week field", "0 7 * * 9-7": "day of the week field",
		"0 7 30 2 *": "never fires", "TZ=UTC": "time zone", "CRON_TZ=UTC 0 7 * * *": "time zone", "@reboot": "shorthands", "@every 1s": "shorthands",
		strings.Repeat("1,", 300): "512",
	} {
		_, err := ParseCron(line, time.UTC)
		refused(t, line, err, words)
	}
}

func TestAnyCronLineIsRefusedOrMovesForward(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	pieces := strings.Fields("* * * * * * * * * * * 0 1 2 7 7 12 31 60 - / , ? sun feb TZ= @ 99999999999999999999")
	taken := 0
	for range 5000 {
		line := ""
		for range 5 {
			for range 1 + 2*(random.IntN(5)/4) {
				line += pieces[random.IntN(len(pieces))]
			}
			line += " "
		}
		schedule, err := ParseCron(line, time.UTC)
		if err != nil {
			refused(t, line, err, "cron line")
		} else if taken++; !schedule.Next(at("2027-01-01T00:00:00Z")).After(at("2027-01-01T00:00:00Z")) {
			t.Errorf("%q has no next time", line)
		}
	}
	if taken < 50 {
		t.Errorf("only %d lines were valid", taken)
	}
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"7:00": "07:00", " 07:00 ": "07:00", "7": "07:00", "7.30": "07:30", "0730": "07:30", "730": "07:30", "7h30": "07:30", "07:00:00": "07:00",
		"7:08:09": "07:08:09", "7pm": "19:00", "7:30\u202fPM": "19:30", "12 a.m.": "00:00", "12:15pm": "12:15",
		"": "", "24:00": "", "7:60": "", "7:5": "", "13pm": "", "0am": "", "noonish": "", "-1:00": "",
	} {
		got, err := tidyTime(typed)
		if equal(t, typed, got, want); want == "" {
			refused(t, typed, err, "The time")
		}
	}
}

func TestRules(t *testing.T) {
	now := at("2027-01-29T12:00:00-06:00").In(zoneOrSystem("America/Chicago")) // a Friday
	for _, c := range []struct{ rule, words, times string }{
		{`"daily", "time": "7:00"`, "Every day at 07:00", "01-30 07:00-06, 01-31 07:00-06, 02-01 07:00-06"},
		{`"weekdays", "time": "8:09"`, "Weekdays at 08:09", "02-01 08:09-06, 02-02 08:09-06, 02-03 08:09-06"},
		{`"weekly", "time": "13", "days": ["Sunday", "FRI", "fri"]`, "Every Fri, Sun at 13:00", "01-29 13:00-06, 01-31 13:00-06, 02-05 13:00-06"},
		{`"monthly", "time": "9", "day": 31`, "On day 31 of the month at 09:00", "01-31 09:00-06, 03-31 09:00-05, 05-31 09:00-05"},
		{`"monthly", "time": "9", "day": -1`, "On the last day of the month at 09:00", "01-31 09:00-06, 02-28 09:00-06, 03-31 09:00-05"},
		{`"once", "date": "2027/11/7", "time": "1:30"`, "Once, on 7 Nov 2027 at 01:30", "11-07 01:30-05"},
		{`"every", "minutes": 90`, "Every 90 minutes", "01-29 13:30-06, 01-29 15:00-06, 01-29 16:30-06"},
		{`"every", "minutes": 1440, "date": "2027-03-13", "time": "7:00"`, "Every day", "03-13 07:00-06, 03-14 08:00-05, 03-15 08:00-05"},
		{`"every", "minutes": 120, "date": "2020-01-01", "time": "1:00"`, "Every 2 hours", "01-29 13:00-06, 01-29 15:00-06, 01-29 17:00-06"},
		{`"cron", "cron": "30  2 14 3 *"`, "By the cron line 30 2 14 3 *", "03-14 03:00-05, 03-14 02:30-05, 03-14 02:30-05"},

		{`"once", "date": "2027-03-14", "time": "2:30"`, "does not exist", ""},
		{`"every", "minutes": 5, "date": "2027-03-14", "time": "2:30"`, "does not exist", ""},
		{`"once", "date": "2027-01-29", "time": "12:00"`, "have passed", ""},
		{`"once", "date": "2027-02-30", "time": "12:00"`, "The date", ""},
		{`"once", "date": "1/2/2028", "time": "12:00"`, "The date", ""},
		{`"daily"`, "The time", ""},
		{`"weekly", "time": "7"`, "days of the week", ""},
		{`"weekly", "time": "7", "days": ["march"]`, "The days", ""},
		{`"monthly", "time": "7", "day": 32`, "day of the month", ""},
		{`"every", "minutes": 0`, "The interval", ""},
		{`"every", "minutes": 525601`, "The interval", ""},
		{`"hourly"`, "The repeat", ""},
	} {
		var typed Repeat
		check(t, json.Unmarshal(fmt.Appendf(nil, `{"kind": %s}`, c.rule), &typed))
		rule, err := typed.tidy(now)
		if err == nil {
			err = rule.begins(now)
		}
		if c.times == "" {
			refused(t, c.rule, err, c.words)
			continue
		}
		check(t, err)
		var times []string
		for _, next := range Upcoming(rule.schedule(now.Location()), now, 3) {
			times = append(times, next.Format("01-02 15:04-07"))
		}
		equal(t, c.rule, []string{rule.String(), strings.Join(times, ", ")}, []string{c.words, c.times})
	}
}
