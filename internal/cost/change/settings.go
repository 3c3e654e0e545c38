package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

func settingsOf(step *count.Step) []graph.Setting {
	if step.Node.Settings == nil {
		return nil
	}
	return step.Node.Settings()
}

// settingNamed returns a setting of the list, which has no Value if the list lacks it.
func settingNamed(settings []graph.Setting, name string) graph.Setting {
	if i := slices.IndexFunc(settings, func(s graph.Setting) bool { return s.Name == name }); i >= 0 {
		return settings[i]
	}
	return graph.Setting{Name: name}
}

// titleOf returns a step's name with what its platform calls it, as in `the Limit node "Top ten"`.
func titleOf(step *count.Step) string {
	if sort := settingNamed(settingsOf(step), graph.TypeSetting).Value; sort != "" {
		return fmt.Sprintf("the %s %q", sort, step.Name)
	}
	return fmt.Sprintf("%q", step.Name)
}

// editedSettings returns a cause for each setting that differs between two versions of a step.
func editedSettings(before, after *count.Step) (causes []*Cause) {
	old, now := settingsOf(before), settingsOf(after)
	var names []string
	for _, setting := range slices.Concat(now, old) {
		if !slices.Contains(names, setting.Name) {
			names = append(names, setting.Name)
		}
	}
	for _, name := range names {
		from, to := settingNamed(old, name), settingNamed(now, name)
		if from.Value == to.Value {
			continue
		}
		cause := causeAtSetting(after.Graph, to, after.Line(), describeEdit(fmt.Sprintf("%q", after.Name), from, to))
		// A new type or a switch brings other settings with it, as Return All takes the Limit away.
		if name == graph.TypeSetting {
			return []*Cause{cause}
		}
		causes = append(causes, cause)
		if from.Value == graph.On || to.Value == graph.On {
			break
		}
	}
	return causes
}

// causeAtSetting returns a cause at the line of a setting or, if the setting is not written out, at the given line.
func causeAtSetting(g *graph.Graph, setting graph.Setting, line int, reason string) *Cause {
	if setting.Span.End == 0 {
		return &Cause{g.File.Name, line, reason}
	}
	file := cmp.Or(setting.File, g.File)
	return &Cause{file.Name, file.LineOf(setting.Span.Start), reason}
}

func describeEdit(owner string, from, to graph.Setting) string {
	switch {
	case to.Value == graph.On:
		return fmt.Sprintf("%s was turned on for %s", to.Name, owner)
	case from.Value == graph.On:
		return fmt.Sprintf("%s was turned off for %s", to.Name, owner)
	case from.Value == "":
		return fmt.Sprintf("the %s of %s was set to %s", to.Name, owner, to.Value)
	case to.Value == "":
		return fmt.Sprintf("%s lost its %s of %s", owner, to.Name, from.Value)
	}
	return fmt.Sprintf("the %s of %s went from %s to %s", to.Name, owner, from.Value, to.Value)
}
