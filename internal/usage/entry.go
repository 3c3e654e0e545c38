package usage

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/flowc-dev/flowc/analyzer/config"
	"github.com/flowc-dev/flowc/analyzer/frontend"
)

// The keys of the file.
const (
	defaultsKey = "defaults"
	listSizeKey = "list_size"
	runsKey     = "runs_per_month"
	triggersKey = "triggers"
	sizesKey    = "sizes"
	typicalKey  = "typical"
	maxKey      = "max"
	tokensKey   = "tokens"
	inputKey    = "input"
	outputKey   = "output"
	sharesKey   = "shares"
)

// An entry is what the file says under one key: "PATH" for each workflow in that file, or "PATH#NAME" for one.
// PATH may be a glob. A figure that is not given is 0.
type entry struct {
	key  string
	line int
	node *yaml.Node

	runsPerMonth float64
	triggers     map[string]float64
	sizes        map[string]size
	tokens       map[string]Tokens
	shares       map[string][]float64
	// mentions are the keys of those maps as they were written, so that one which matches nothing can be reported.
	mentions []mention
}

// A name is that of a trigger, a size or a step, with the key of the section that it belongs in.
type name struct{ section, text string }

type mention struct {
	name
	line int
}

type size struct {
	typical float64
	max     int64
}

// defaults replace flowc's own guesses for every workflow.
type defaults struct {
	runsPerMonth, listSize float64
	tokens                 Tokens
}

// A field is one key that a mapping may have, and how to read its value.
type field struct {
	key  string
	read func(key, value *yaml.Node) error
}

// fields reads a mapping that may have only the given keys.
func (f *File) fields(node *yaml.Node, fields ...field) error {
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = field.key
	}
	return f.members(node, frontend.Join(keys, "or"), func(key, value *yaml.Node) error {
		if i := slices.Index(keys, key.Value); i >= 0 {
			return fields[i].read(key, value)
		}
		return f.fault(key, "unknown key %q; the keys are %s", key.Value, frontend.Join(keys, "and"))
	})
}

func (f *File) numberField(key string, into *float64) field {
	return field{key, func(key, value *yaml.Node) (err error) {
		*into, err = f.number(key, value)
		return err
	}}
}

// section returns the field for a mapping from names of the user's to values of one type.
func section[T any](f *File, e *entry, key, expected string, into *map[string]T, read func(key, value *yaml.Node) (T, error)) field {
	return field{key, func(_, mapping *yaml.Node) error {
		*into = map[string]T{}
		return f.members(mapping, expected, func(text, value *yaml.Node) (err error) {
			e.mentions = append(e.mentions, mention{name{key, text.Value}, text.Line})
			(*into)[text.Value], err = read(text, value)
			return err
		})
	}}
}

func (f *File) readEntry(key, value *yaml.Node) error {
	if key.Value == defaultsKey {
		return f.readDefaults(value)
	}
	e := &entry{key: strings.TrimPrefix(strings.ReplaceAll(key.Value, `\`, "/"), "./"), line: key.Line, node: value}
	f.entries, f.byKey[e.key] = append(f.entries, e), e
	if isGlob(e.key) {
		f.globs = append(f.globs, e)
	}
	return f.fields(value,
		f.numberField(runsKey, &e.runsPerMonth),
		section(f, e, triggersKey, "a trigger's name, and {runs_per_month: N}", &e.triggers, f.readTrigger),
		section(f, e, sizesKey, "a size's name, and {typical: N, max: N}", &e.sizes, f.readSize),
		section(f, e, tokensKey, "a step's name, and {input: N, output: N}", &e.tokens, f.readTokens),
		section(f, e, sharesKey, "a step's name, and a list such as [0.3, 0.7]", &e.shares, f.readShares),
	)
}

func (f *File) readDefaults(value *yaml.Node) error {
	return f.fields(value,
		f.numberField(runsKey, &f.defaults.runsPerMonth),
		f.numberField(listSizeKey, &f.defaults.listSize),
		field{tokensKey, func(key, value *yaml.Node) (err error) {
			f.defaults.tokens, err = f.readTokens(key, value)
			return err
		}},
	)
}

func (f *File) readTrigger(_, value *yaml.Node) (runs float64, err error) {
	err = f.fields(value, f.numberField(runsKey, &runs))
	return runs, err
}

func (f *File) readTokens(_, value *yaml.Node) (tokens Tokens, err error) {
	err = f.fields(value, f.numberField(inputKey, &tokens.Input), f.numberField(outputKey, &tokens.Output))
	return tokens, err
}

func (f *File) readSize(name, value *yaml.Node) (s size, err error) {
	if !isBlank(value) && value.Kind != yaml.MappingNode {
		return s, f.fault(value, "expected {typical: N, max: N}")
	}
	err = f.fields(value, f.numberField(typicalKey, &s.typical), field{maxKey, func(key, value *yaml.Node) error {
		n, err := f.number(key, value)
		s.max = int64(n)
		if n != math.Ceil(n) {
			return f.fault(key, "max must be a whole number, in digits alone")
		}
		return err
	}})
	if err == nil && s.max > 0 && s.typical > float64(s.max) {
		err = f.fault(name, "the typical size of %q is above its max", name.Value)
	}
	return s, err
}

func (f *File) readShares(name, value *yaml.Node) (shares []float64, err error) {
	const roundingError = 0.01
	total, valid := 0.0, isBlank(value) || value.Kind == yaml.SequenceNode
	for _, item := range value.Content {
		share, err := strconv.ParseFloat(resolved(item).Value, 64)
		shares, total, valid = append(shares, share), total+share, valid && err == nil && share >= 0 && share <= 1
	}
	if !valid || total > 1+roundingError {
		return nil, f.fault(name, "the shares of %q must be a list of numbers that add up to 1 at most, such as [0.3, 0.7]", name.Value)
	}
	return shares, nil
}

// number reads a number above 0, or gives 0 for a blank. A written 0 is refused, since it would price an unknown at nothing.
func (f *File) number(key, value *yaml.Node) (float64, error) {
	if isBlank(value) {
		return 0, nil
	}
	if cause := config.Grouped(value.Value); cause != "" {
		return 0, f.fault(key, "%s", cause)
	}
	n, err := strconv.ParseFloat(value.Value, 64)
	if err != nil || !(n > 0 && n <= 1e18) {
		return 0, f.fault(key, "%s must be a number above 0, in digits alone, or be left blank", key.Value)
	}
	return n, nil
}
