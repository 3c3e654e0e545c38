package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/runtime/value"
)

// unfollowed starts the cursor of a page that is known to exist, and that the step has no way to ask for.
const unfollowed = "\x00unfollowed "

// signOfMore returns the path at which a page of so many entries says that another follows, or "". A step that ended
// there would take a part of the list for the whole. If the page has the step's own marker, no other one counts.
func (n node) signOfMore(entries int, ownMarker string) string {
	_, marked := n.locate(ownMarker)
	marked = marked && ownMarker != ""
	flag, marker := "", ""
	for _, place := range []string{"", "meta.", "links.", "_links.", "paging.", "pagination.", "meta.pagination.", "response_metadata."} {
		holder, _ := n.locate(strings.TrimSuffix(place, "."))
		for _, member := range holder.parts.Members() {
			text := member.Value.Text() // as JSON
			switch name := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(member.Key)); name {
			case "hasmore", "hasnext", "hasnextpage", "more":
				if slices.Contains([]string{"false", `"false"`, "0"}, text) {
					return ""
				} else if text == "true" {
					flag = place + member.Key
				}
			case "total", "totalcount":
				marked = marked || text == strconv.Itoa(entries)
			case "next", "nexturl", "nextlink", "@odata.nextlink", "nextpage", "nextpageurl", "nextcursor", "nexttoken", "nextpagetoken", "nextrecordsurl":
				// Beside the data, a plain "next" may be anything, such as a date.
				vague := place+name == "next" && text != "2" && !strings.Contains(text, "://") && !strings.Contains(text, "?")
				if found, _ := readNode(text); !vague && leadsOn(found) {
					marker = place + member.Key
				}
			}
		}
	}
	if marked {
		return flag
	}
	return cmp.Or(marker, flag)
}

func leadsOn(marker node) bool {
	if marker.parts.Kind() == value.KindObject {
		return slices.ContainsFunc(marker.parts.Members(), func(member value.Member) bool {
			inner, _ := readNode(member.Value.Text())
			return slices.Contains([]string{"href", "link", "after"}, member.Key) && leadsOn(inner)
		})
	}
	return !slices.Contains([]string{"null", "false", `""`, "0", "-1", "[]"}, marker.text)
}
