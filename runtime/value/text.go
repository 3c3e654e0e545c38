package value

import (
	"strconv"
	"strings"
	"time"
)

// Text gives the value as a template shows it: a string as it is, null as
// nothing, a time in ISO 8601, and any other value as its JSON.
func (v Value) Text() string {
	switch v.kind {
	case KindNull:
		return ""
	case KindString:
		return v.str()
	case KindInt:
		return IntText(int64(v.bits))
	case KindTime:
		return TimeText(*(*time.Time)(v.ptr))
	case KindDuration:
		return DurationText(time.Duration(v.bits))
	}
	return v.String()
}

// IntText gives an int as a template shows it.
func IntText(n int64) string { return strconv.FormatInt(n, 10) }

// TimeText gives a time in ISO 8601.
func TimeText(t time.Time) string { return t.Format(time.RFC3339Nano) }

// DurationText gives a duration as it is written in a workflow: "24h", "1m30s".
func DurationText(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// ParseTime reads a date, or a date and a time, in ISO 8601. A space may stand
// for the T, and a time with no offset is in UTC.
func ParseTime(text string) (time.Time, error) { return ParseTimeIn(text, time.UTC) }

// ParseTimeIn is [ParseTime] with the zone of a time that has no offset.
func ParseTimeIn(text string, zone *time.Location) (time.Time, error) {
	iso := strings.ToUpper(text)
	if n := len(time.DateOnly); len(iso) > n && iso[n] == ' ' {
		iso = iso[:n] + "T" + strings.Replace(iso[n+1:], " ", "", 1)
	}
	for _, layout := range isoLayouts(iso) {
		if t, err := time.ParseInLocation(layout, iso, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, Errorf(`expected a time in ISO 8601, such as "2026-03-01T09:30:00Z", got %s`, String(text).Describe())
}

// isoLayouts gives the layouts worth trying on text, the likeliest first. Each that fails costs more than the one that fits.
func isoLayouts(text string) []string {
	switch {
	case byteAt(text, len("20060102")) == 'T':
		return basicLayouts
	case byteAt(text, len("2006")) != '-':
		return nil
	case len(text) == len(time.DateOnly):
		return dateLayouts
	case len(text) == len(time.DateTime):
		return localLayouts
	}
	return timeLayouts
}

var (
	basicLayouts = []string{"20060102T150405Z0700"}
	dateLayouts  = []string{time.DateOnly}
	localLayouts = append([]string{timeLayouts[1]}, timeLayouts...)
	timeLayouts  = []string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04", "2006-01-02T15:04Z07:00",
	}
)
