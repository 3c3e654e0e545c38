package web

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/runtime/value"
)

// unfollowed starts the cursor of a page that is known to exist, and that the step has no way to ask for.
const unfollowed = "\x00unfollowed "

// signOfMore returns the path at which a page says that another follows, or "". A step that ended there would take a
// part of the list for the whole.
func (n node) signOfMore() string {
	sign := ""
	for _, place := range []string{"", "meta.", "links.", "_links.", "paging.", "pagination.", "meta.pagination.", "response_metadata."} {
		holder, _ := n.locate(strings.TrimSuffix(place, "."))
		for _, member := range holder.parts.Members() {
			text := member.Value.Text() // as JSON
			switch name := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(member.Key)); name {
			case "hasmore", "hasnext", "hasnextpage":
				if text == "false" {
					return ""
				} else if text == "true" && sign == "" {
					sign = place + member.Key
				}
			case "next", "nexturl", "nextlink", "@odata.nextlink", "nextpage", "nextpageurl", "nextcursor", "nexttoken", "nextpagetoken", "nextrecordsurl":
				if marker, _ := readNode(text); leadsOn(marker) {
					sign = place + member.Key
				}
			}
		}
	}
	return sign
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
