package build

import (
	_ "embed" // for the table
	"strings"

	"golang.org/x/mod/modfile"
)

//go:generate go test -run TestIndirectModulesAreListed -update
//go:generate go test -run TestAModuleIsTidy -update

// indirectModules has a line for each package that the runtime imports and that draws on modules besides its own: its
// path, and then those modules. With this table, a tidy go.mod can be written with no go command and no network.
//
//go:embed indirect.txt
var indirectModules string

// neededVersions returns the version of each module in flowc's go.mod that the imported packages need.
func neededVersions(bundled *modfile.File, imports map[string]bool) map[string]string {
	needed := map[string]bool{}
	for imported := range imports {
		needed[moduleOf(bundled, imported)] = true
	}
	for line := range strings.Lines(indirectModules) {
		if fields := strings.Fields(line); imports[fields[0]] {
			for _, path := range fields[1:] {
				needed[path] = true
			}
		}
	}
	versions := map[string]string{}
	for _, required := range bundled.Require {
		if needed[required.Mod.Path] {
			versions[required.Mod.Path] = required.Mod.Version
		}
	}
	return versions
}

// moduleOf returns the required module that provides a package, or "".
func moduleOf(bundled *modfile.File, pkg string) string {
	paths := make([]string, len(bundled.Require))
	for i, required := range bundled.Require {
		paths[i] = required.Mod.Path
	}
	return providerOf(paths, pkg)
}

// providerOf returns the one of some modules that provides a package, or "". One module may lie inside another's path.
func providerOf(modules []string, pkg string) (longest string) {
	for _, path := range modules {
		if strings.HasPrefix(pkg+"/", path+"/") && len(path) > len(longest) {
			longest = path
		}
	}
	return longest
}
