package build

import (
	_ "embed" // for the table
	"fmt"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// sumTable has what `go mod tidy` would look up to write a go.sum. Each line has a subject, a relation and its objects:
//
//	PACKAGE tests MODULE...         The tests of the package, and of those that it imports, need these modules.
//	MODULE reads MODULE@VERSION...  Requiring the module makes Go read the go.mod of these.
//	MODULE asks MODULE@VERSION...   Requiring it asks for at least these versions of the modules that tests need.
//	MODULE@VERSION sum HASH         This is a line of go.sum. VERSION may end in /go.mod.
//
//go:embed sums.txt
var sumTable string

// tidySums returns the go.sum of a module with these imports, which requires these versions.
func tidySums(required map[string]string, imports map[string]bool, bundledSums []byte) []byte {
	wanted, tested, selected := map[string]bool{}, map[string]bool{}, map[string]string{}
	hashes := map[string]string{}
	for line := range strings.Lines(string(bundledSums)) {
		fields := strings.Fields(line)
		hashes[fields[0]+"@"+fields[1]] = fields[2]
	}
	for line := range strings.Lines(sumTable) {
		fields := strings.Fields(line)
		subject, relation := fields[0], fields[1]
		for _, object := range fields[2:] {
			switch path, version, _ := strings.Cut(object, "@"); {
			case relation == "sum":
				hashes[subject] = object
			case relation == "tests" && imports[subject]:
				tested[path] = true
			case relation == "reads" && required[subject] != "":
				wanted[object+"/go.mod"] = true
			case relation == "asks" && required[subject] != "" && semver.Compare(version, selected[path]) > 0:
				selected[path] = version
			}
		}
	}
	for path, version := range required {
		tested[path], selected[path] = true, version
	}
	for path := range tested {
		wanted[path+"@"+selected[path]], wanted[path+"@"+selected[path]+"/go.mod"] = true, true
	}
	var lines []module.Version
	for name := range wanted {
		if path, version, _ := strings.Cut(name, "@"); hashes[name] != "" {
			lines = append(lines, module.Version{Path: path, Version: version})
		}
	}
	module.Sort(lines)
	var sums []byte
	for _, line := range lines {
		sums = fmt.Appendf(sums, "%s %s %s\n", line.Path, line.Version, hashes[line.String()])
	}
	return sums
}
