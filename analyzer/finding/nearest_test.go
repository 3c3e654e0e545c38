package finding_test

import (
	"slices"
	"testing"

	"github.com/flowc-dev/flowc/analyzer/finding"
)

func TestNearest(t *testing.T) {
	names := []string{"row2", "row1", "orders", "order_ids", "Größe", "x", "id"}
	for written, want := range map[string]string{
		"ordrs": "orders", "odrers": "orders", "ORDERS": "orders", "order_id": "order_ids", "grösse": "Größe",
		"row": "row1", "di": "id", "X": "x", "y": "", "": "", "orders": "", "customers": "",
	} {
		if got := finding.Nearest(written, slices.Values(names)); got != want {
			t.Errorf("%q gave %q, want %q", written, got, want)
		}
	}
}
