package goexpr

import (
	"sync"

	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// An overload is the Go code of a filter for one type of operand.
type overload struct {
	on, gives *types.Type
	// code has $x for the operand, $1 and $2 for the arguments, and $value for
	// the function that makes a list's entry dynamic, or $key if the entry is only compared.
	code   string
	fails  bool
	params []param
	// emit, if set, stands in for all of the above. It is for a filter whose code depends on more than a Go type.
	emit func(c *Compiler, e *model.Filter) (string, *types.Type)
}

// A param is an argument's type and, if it may be left out, the code in its place.
type param struct {
	t        *types.Type
	fallback string
}

func (f overload) takes(args int) bool {
	return args == len(f.params) || args < len(f.params) && f.params[args].fallback != ""
}

// These stand, in an overload, for a list of any entries and for one of those entries or null.
var (
	entries = &types.Type{Kind: types.ListKind}
	anEntry = &types.Type{}
)

func pure(on, gives *types.Type, code string, params ...param) overload {
	return overload{on: on, gives: gives, code: code, params: params}
}

func failing(on, gives *types.Type, code string, params ...param) overload {
	return overload{on: on, gives: gives, code: code, fails: true, params: params}
}

// overloads returns the overloads of each filter in kind.Filters, the most general last. It is set in init because
// the table refers to the compiler, which refers to the table.
var overloads func() map[string][]overload

func init() { overloads = sync.OnceValue(filterTable) }

func filterTable() map[string][]overload {
	var (
		text, whole, number, boolean = types.String, types.Int, types.Number, types.Bool
		dynamic, texts               = types.Any, types.ListOf(types.String)
		exact                        = types.Decimal

		aText, aCount, optionalText = param{t: text}, param{t: whole}, param{text, `""`}
	)
	return map[string][]overload{
		"upper":         {pure(text, text, "filter.Upper($x)")},
		"lower":         {pure(text, text, "filter.Lower($x)")},
		"capitalize":    {pure(text, text, "filter.Capitalize($x)")},
		"trim":          {pure(text, text, "filter.Trim($x)")},
		"replace":       {pure(text, text, "filter.Replace($x, $1, $2)", aText, aText)},
		"split":         {pure(text, texts, "filter.Split($x, $1)", aText)},
		"match":         {failing(text, text.OrNull(), "filter.Match($x, $1)", aText)},
		"match_all":     {failing(text, texts, "filter.MatchAll($x, $1)", aText)},
		"regex_replace": {failing(text, text, "filter.RegexReplace($x, $1, $2)", aText, aText)},
		"starts_with":   {pure(text, boolean, "strings.HasPrefix($x, $1)", aText), failing(dynamic, boolean, "filter.StartsWith($x, $1)", aText)},
		"ends_with":     {pure(text, boolean, "strings.HasSuffix($x, $1)", aText), failing(dynamic, boolean, "filter.EndsWith($x, $1)", aText)},
		"url_encode":    {pure(dynamic, text, "escape.Component($x.Text())")},
		"escape_html":   {pure(dynamic, text, "escape.HTMLText($x.Text())")},
		"escape_slack":  {pure(text, text, "escape.Slack($x)"), pure(dynamic, dynamic, "escape.SlackValue($x)")},
		"base64":        {pure(text, text, "filter.Base64($x)")},
		"base64_decode": {failing(text, text, "filter.Base64Decode($x)")},
		"sha256":        {pure(text, text, "filter.SHA256($x)")},
		"hmac_sha256":   {pure(text, text, "filter.HMACSHA256($x, $1)", aText)},

		"round": {
			failing(exact, exact, "decimal.Round($x, $1)", aCount),
			failing(exact, whole, "decimal.Nearest($x)"),
			failing(number, number, "filter.Round($x, $1)", aCount),
			failing(dynamic, dynamic, "filter.RoundValue($x, $1)", aCount),
			failing(dynamic, whole, "filter.Nearest($x)"),
		},
		"floor": {failing(exact, whole, "decimal.Floor($x)"), failing(dynamic, whole, "filter.Floor($x)")},
		"ceil":  {failing(exact, whole, "decimal.Ceil($x)"), failing(dynamic, whole, "filter.Ceil($x)")},
		"abs":   {pure(exact, exact, "decimal.Abs($x)"), pure(number, number, "math.Abs($x)"), failing(dynamic, dynamic, "filter.Abs($x)")},
		"fixed": {failing(dynamic, text, "filter.Fixed($x, $1)", aCount)},

		"length":   {pure(entries, whole, "int64(len($x))"), failing(dynamic, whole, "filter.Length($x)")},
		"first":    {pure(entries, anEntry, "value.At($x, 0)"), failing(dynamic, dynamic, "filter.First($x)")},
		"last":     {pure(entries, anEntry, "value.At($x, -1)"), failing(dynamic, dynamic, "filter.Last($x)")},
		"take":     {failing(entries, entries, "filter.Take($x, $1)", aCount), failing(dynamic, dynamic, "filter.TakeValue($x, $1)", aCount)},
		"skip":     {failing(entries, entries, "filter.Skip($x, $1)", aCount), failing(dynamic, dynamic, "filter.SkipValue($x, $1)", aCount)},
		"pluck":    {pure(types.AnyList, types.AnyList, "filter.Pluck($x, $1)", aText)},
		"sum":      {failing(types.ListOf(exact.OrNull()), exact, "decimal.Sum($x)"), failing(entries, dynamic, "filter.Sum($x, $value)")},
		"min":      {failing(entries, anEntry, "filter.Min($x, $value)")},
		"max":      {failing(entries, anEntry, "filter.Max($x, $value)")},
		"join":     {pure(entries, text, "filter.Join($x, $value, $1)", param{text, `", "`})},
		"sort":     {pure(entries, entries, "filter.Sort($x, $key)"), pure(entries, entries, "filter.SortBy($x, $key, $1)", aText)},
		"group_by": {{on: entries, params: []param{aText}}}, // Compiler.groupBy writes its code.
		"reverse":  {pure(entries, entries, "filter.Reverse($x)")},
		"unique":   {pure(entries, entries, "filter.Unique($x, $key)")},
		"compact":  {pure(entries, entries, "filter.Compact($x, $value)")},
		"flatten":  {pure(types.AnyList, types.AnyList, "filter.Flatten($x)")},
		"keys":     {failing(dynamic, texts, "filter.Keys($x)")},
		"values":   {failing(dynamic, types.AnyList, "filter.Values($x)")},

		"values_at": {failing(dynamic, types.AnyList, "filter.ValuesAt($x, $1)", param{t: types.AnyList})},
		"zip":       {pure(types.AnyList, types.ListOf(types.AnyList), "filter.Zip($x, $1)", param{t: types.AnyList})},
		"to_object": {failing(types.AnyList, dynamic, "filter.ToObject($x)")},

		"default":    {pure(dynamic, dynamic, "filter.Default($x, $1)", param{t: dynamic})},
		"int":        {failing(exact, whole, "decimal.Int($x)"), failing(dynamic, whole, "filter.Int($x)")},
		"number":     {failing(dynamic, number, "filter.Number($x)")},
		"decimal":    {failing(dynamic, exact, "decimal.Parse($x)")},
		"bool":       {failing(dynamic, boolean, "filter.Bool($x)")},
		"type_of":    {pure(dynamic, text, "$x.Kind().String()")},
		"parse_json": {failing(text, dynamic, "value.Parse($x)")},
		"parse_xml":  {failing(text, dynamic, "parsexml.Parse($x, $1)", param{texts, "nil"})},
		"parse_csv":  {failing(text, types.AnyList, "file.ParseCSV($x)")},
		"select":     {failing(text, types.AnyList, "css.Select($x, $1)", aText)},
		"date":       {failing(dynamic, text, "filter.Date($x, $1, $2)", param{text, `"%Y-%m-%d"`}, optionalText)},
		"parse_date": {failing(dynamic, types.Time, "filter.ParseDate($x, $1, $2)", optionalText, optionalText)},
		"unix":       {pure(types.Time, whole, "$x.Unix()")},

		"contains": {{emit: func(c *Compiler, e *model.Filter) (string, *types.Type) { return c.in(e, e.Args[0], e.X), boolean }}},
		"raw":      {{emit: func(c *Compiler, e *model.Filter) (string, *types.Type) { return c.Expr(e.X), e.X.Type() }}},
		"string":   {{emit: func(c *Compiler, e *model.Filter) (string, *types.Type) { return c.text(e.X), text }}},
		"json": {{emit: func(c *Compiler, e *model.Filter) (string, *types.Type) {
			return call("value.JSON", c.Expr(e.X), c.Types.Encoder(e.X.Type())), text
		}}},
	}
}
