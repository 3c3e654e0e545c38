package build

import (
	"errors"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/flowc-dev/flowc"
)

// bundledModule returns flowc's own go.mod.
func bundledModule() (*modfile.File, error) {
	content, err := flowc.Bundle.ReadFile("go.mod")
	if err != nil {
		return nil, err
	}
	return modfile.Parse("go.mod", content, nil)
}

// defineModule returns go.mod and go.sum for a module in dir. It requires only the modules that its imports need,
// at the versions that flowc pins.
func defineModule(modulePath, dir string, imports map[string]bool, user userCode) (map[string][]byte, error) {
	bundled, err := bundledModule()
	if err != nil {
		return nil, err
	}
	versions := neededVersions(bundled, imports)
	definition := new(modfile.File)
	err = definition.AddModuleStmt(modulePath)
	goVersion := bundled.Go.Version
	for _, used := range user.modules {
		if version.Compare("go"+used.GoVersion, "go"+goVersion) > 0 {
			goVersion = used.GoVersion
		}
		if semver.Compare(used.version(), versions[used.Path]) > 0 {
			versions[used.Path] = used.version()
		}
	}
	err = errors.Join(err, definition.AddGoStmt(goVersion))
	definition.SetRequireSeparateIndirect(requirements(versions, imports))
	for _, used := range user.modules {
		if to, ok := used.replacement(dir); ok {
			err = errors.Join(err, definition.AddReplace(used.Path, "", to.Path, to.Version))
		}
	}
	definition.Cleanup()
	sums, sumErr := mergeSums(user.sums())
	if len(user.modules) == 0 {
		sums = tidySums(versions, imports, sums)
	}
	return map[string][]byte{"go.mod": modfile.Format(definition.Syntax), "go.sum": sums}, errors.Join(err, sumErr)
}

func requirements(versions map[string]string, imports map[string]bool) []*modfile.Require {
	var all []*modfile.Require
	paths, direct := slices.Sorted(maps.Keys(versions)), map[string]bool{}
	for pkg := range imports {
		direct[providerOf(paths, pkg)] = true
	}
	for _, path := range paths {
		all = append(all, &modfile.Require{Mod: module.Version{Path: path, Version: versions[path]}, Indirect: !direct[path]})
	}
	return all
}

// mergeSums returns the lines of flowc's go.sum and of those files that exist.
func mergeSums(paths []string) ([]byte, error) {
	all, err := flowc.Bundle.ReadFile("go.sum")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		more, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		all = slices.Concat(all, []byte("\n"), more)
	}
	lines := strings.FieldsFunc(string(all), func(r rune) bool { return r == '\n' || r == '\r' })
	slices.Sort(lines)
	return []byte(strings.Join(slices.Compact(lines), "\n") + "\n"), nil
}

// relativeFolder spells target as a replace directive in dir wants it.
func relativeFolder(dir, target string) string {
	relative, err := filepath.Rel(dir, target)
	if err != nil {
		return target // on another drive
	}
	relative = filepath.ToSlash(relative)
	if !modfile.IsDirectoryPath(relative) {
		return "./" + relative
	}
	return relative
}
