package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
	"github.com/flowc-dev/flowc/runtime/shared/scheme"
)

// isJournaled reports whether a step goes through the engine, which records it.
func isJournaled(step *model.Step) bool {
	return step.Kind.Class == kind.Action && !step.Kind.Has(kind.InProcess)
}

func isListed(step *model.Step) bool { return step.Listing != kind.NotListed }

// send compiles one run of an action that its connector performs. Most actions need nothing else.
func (r *run) send(step *model.Step) parts {
	if isListed(step) {
		return parts{model.Whole: r.list(step)}
	}
	action, request := r.request(step)
	if step.Kind.Has(kind.UsesStore) && !r.f.mocked {
		action = packageName(step.Kind) // The package's own Do also checks that no update is lost.
	}
	return r.reply(step, r.result(step.Name+" reply", "runtime.Reply", fmt.Sprintf("%s.Do(s, %s, %s)", action, r.id, request)))
}

// reply returns the parts of a runtime.Reply. Its body is decoded only if it is read or has a type to keep to.
func (r *run) reply(step *model.Step, reply string) parts {
	body, header := r.later(), r.later()
	var guard *statement
	if step.Writes {
		// An operator who skips a write need give no reply, unless the workflow reads it.
		guard = body.b.branch("!" + reply + ".Absent()")
		body, header = body.at(body.item, guard.body), header.at(header.item, header.b.when("!"+reply+".Withheld"))
	}
	decoded := func(s *site, hint, json string, t *types.Type) func() *value {
		return lazy(func() *value {
			r.Types.Type(t, step.Name)
			return s.keepOr(hint, fmt.Sprintf("value.Decode(string(%s), %s)", json, r.Types.Decoder(t)), t, s.fail("err"))
		})
	}
	whole := decoded(body, step.Name, reply+".Body", step.Result)
	if step.Declared {
		whole()
	}
	return parts{
		model.Whole: func() *value {
			if guard != nil {
				guard.text = "!" + reply + ".Withheld"
			}
			return whole()
		},
		model.Headers: decoded(header, step.Name+" headers", reply+".Headers()", types.Any),
		model.Usage:   decoded(r.later(), step.Name+" usage", reply+".UsageJSON()", types.Usage),
		model.Status:  known(&value{code: "int64(" + reply + ".Status)", t: types.Int, level: r.item.level()}),
	}
}

// request returns the Go action behind a step, and the request for it.
func (r *run) request(step *model.Step) (action, request string) {
	k := step.Kind
	switch {
	case r.f.mocked && k.Has(kind.AsksModel):
		quoter := fmt.Sprintf("mock.QuoterOf(%s.%s, %[1]s.Request{%[3]s})", packageName(k), k.Func, gotype.Items(r.requestFields(step)))
		return r.f.perform("mock.Model"), "mock.Request{Fields: " + r.sent(step) + ", Quote: " + quoter + "}"
	case r.f.mocked && step.Writes:
		return r.f.perform("mock.Action"), "mock.Request{Fields: " + r.sent(step) + ", Writes: true}"
	case r.f.mocked:
		return r.f.perform("mock.Action"), "mock.Request{Fields: " + r.sent(step) + "}"
	case k == kind.Go:
		return r.f.perform(r.f.goAction(step.Action)), r.goRequest(step)
	}
	pkg := packageName(k)
	return r.f.perform(pkg + "." + k.Func), pkg + ".Request{" + gotype.Items(r.requestFields(step)) + "}"
}

// goRequest returns the arguments of a step that calls a Go function.
func (r *run) goRequest(step *model.Step) string {
	args := make([]string, len(step.Args))
	for i, arg := range step.Args {
		args[i] = r.argument(arg.To)
	}
	return "goaction.Request{Args: []value.Value{" + gotype.Items(args) + "}}"
}

// callPure compiles a call of a pure Go action. It bypasses the engine, so it also runs in dry runs and in tests.
func (r *run) callPure(step *model.Step) *value {
	r.Types.Type(step.Result, step.Name)
	call := fmt.Sprintf("goaction.Compute(%s, %s, %s)", r.f.goAction(step.Action), r.goRequest(step), r.Types.Decoder(step.Result))
	return r.keepOr(step.Name, call, step.Result, r.fail("err"))
}

// argument returns the argument for a parameter of the action at hand, as a value.Value.
func (r *run) argument(param *model.Decl) string {
	return r.Types.ToValue(r.f.decls[param].code, param.Type)
}

// ownField reports whether the runtime takes a field beside the request, and not in it.
func ownField(step *model.Step, name string) bool {
	return step.Kind.Has(kind.Polls) && slices.Contains([]string{"until", "every", "timeout"}, name) || isAgentLimit(step, name)
}

func (r *run) requestFields(step *model.Step) []string {
	var fields, params []string
	for _, field := range step.Fields {
		switch {
		case field.Def == nil:
			params = append(params, gotype.Member(strconv.Quote(field.Name), r.Value(field.Value)))
		case !ownField(step, field.Name):
			fields = append(fields, fieldName(field.Name)+": "+r.requestField(step, field))
		}
	}
	if params != nil {
		fields = append(fields, "Params: value.Object("+gotype.Items(params)+")")
	}
	return append(fields, r.impliedFields(step)...)
}

func (r *run) requestField(step *model.Step, field model.StepField) string {
	switch t := field.Def.Type; {
	case t.Kind == types.StringKind:
		return r.Text(field.Value, field.Def.Place)
	case field.Def.Place == kind.InAttachments && !r.f.mocked:
		return r.attachments(step, field)
	case t.Kind == types.BoolKind:
		return r.As(field.Value, types.Bool)
	case t.Kind == types.DurationKind && step.Kind.Has(kind.UsesStore):
		return "new(time.Duration(" + r.As(field.Value, t) + "))"
	case step.Kind.Has(kind.UsesStore):
		return r.json(field.Value) // The store holds JSON, in which an int stays exact.
	}
	return r.fieldValue(step, field)
}

// fieldValue returns a field that need not be a string as a value.Value, escaped for where it lands.
func (r *run) fieldValue(step *model.Step, field model.StepField) string {
	switch {
	case field.Def != nil && field.Def.Place == kind.InBlocks:
		return r.Blocks(field.Value)
	case field.Def != nil && field.Def.Place == kind.InAttachments:
		return r.Attachments(field.Value)
	case field.Def != nil && field.Def.Place == kind.InBody:
		return r.withoutAbsent(step, field, r.requestBody(step))
	}
	return r.withoutAbsent(step, field, r.Value(field.Value))
}

// attachments returns the variable that holds a mail's attachments, with the content of their files.
func (r *run) attachments(step *model.Step, field model.StepField) string {
	allowed := "email.NoPaths"
	if _, written := model.AttachedPaths(field.Value); step.ReadsFile() && written {
		allowed = "email.CheckedPaths"
	} else if step.ReadsFile() {
		allowed = "email.DataPaths"
	}
	return r.result(step.Name+" attachments", "[]email.Attachment", fmt.Sprintf("email.Attach(s, %s, %s, %s)", r.id, r.fieldValue(step, field), allowed))
}

func (r *run) requestBody(step *model.Step) string {
	return r.Body(step.Field("body"), func() (headers []string) {
		if step.Via != nil && step.Via.Headers != nil {
			headers = append(headers, r.Value(step.Via.Headers))
		}
		if own := step.Field("headers"); own != nil {
			headers = append(headers, r.Value(own))
		}
		return headers
	})
}

// impliedFields are the parts of a request that follow from the rest of the workflow.
func (r *run) impliedFields(step *model.Step) (fields structFields) {
	if step.Via != nil {
		fields = append(fields, "Via: "+r.f.connection(step.Via))
		fields.add(step.Via.Base == nil && r.steersHost(step.Field("url")), "Steered", true)
	}
	fields.add(step.Reads&model.Headers != 0, "KeepHeaders", true)
	if more := emitters[step.Kind.Name].request; more != nil {
		more(r, step, &fields)
	}
	return fields
}

// impliedMethod makes a request with a body a POST, also when the body turns out to be null.
func (r *run) impliedMethod(step *model.Step, request *structFields) {
	hasBody := step.Field("body") != nil || step.Field("form") != nil
	request.add(hasBody && step.Field("method") == nil, "Method", `"POST"`)
}

func (r *run) answerSchema(step *model.Step, request *structFields) {
	request.add(step.Declared, "Schema", strconv.Quote(kind.Schema(step.Result)))
}

// linkDrivers links the driver that a sql step's db needs, or all of them if only the run can tell which.
func (r *run) linkDrivers(step *model.Step, _ *structFields) {
	named := scheme.Database(model.LeadingText(step.Field("db")))
	for _, database := range []string{scheme.MySQL, scheme.Postgres, scheme.SQLite} {
		if named == "" || named == database {
			r.f.linked[step.Kind.Package+"/"+database] = true
		}
	}
}

// fieldName returns the Go name of a field of a request.
func fieldName(name string) string {
	var goName strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if slices.Contains([]string{"bcc", "cc", "db", "html", "id", "ttl", "url"}, word) {
			word = strings.ToUpper(word)
		}
		goName.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return goName.String()
}

// connection returns the variable of a connection, which is set up when the workflow starts.
func (f *function) connection(c *model.Connection) string {
	if name, ok := f.connections[c]; ok {
		return name
	}
	name := c.Name
	if c.File == nil {
		f.directive(f.origin.placeholder, c.Span)
	} else {
		name += " of " + f.fileName(c.File) // Requests share a pace by this name, and many libraries have an "api".
	}
	s := f.declSite(c.File, "connection", c.Name, c.Span, f.origin, f.origin.placeholder)
	fields := structFields{"Name: " + strconv.Quote(name)}
	if c.Base != nil {
		fields = append(fields, "Base: "+s.Text(c.Base, kind.InURL))
	}
	if c.Headers != nil {
		fields = append(fields, "Headers: "+s.Value(c.Headers))
	}
	if c.Auth != nil {
		fields = append(fields, "Auth: value.Object("+gotype.Member(strconv.Quote(c.AuthKind), s.Value(c.Auth))+")")
	}
	switch c.AuthKind {
	case "oauth2", "service_account":
		f.linked["connector/web/oauth"] = true
	case "aws":
		f.linked["connector/web/aws"] = true
	}
	if name := f.loginName(c); name != "" {
		fields = append(fields, "Login: "+strconv.Quote(name))
	}
	if c.Errors != nil {
		fields = append(fields, "Errors: "+s.Value(c.Errors))
	}
	fields.pace(c.Pace)
	v := f.variable(c.Name, "*web.Connection")
	s.b.assign(v, "&web.Connection{"+gotype.Items(fields)+"}")
	f.connections[c] = v.name
	return v.name
}

// poll compiles a poll step. It returns the bool that says whether its test came to hold, and its last reply if that is read.
func (r *run) poll(step *model.Step) (held string, given parts) {
	action, request := r.request(step)
	until, reply := r.Temp(step.Name+" until"), r.Temp("reply")
	s := r.at(r.item, r.b.closure(fmt.Sprintf("%s := func(%s runtime.Reply) (bool, error)", until, reply), "false, ", "}"))
	decoded := func(s *site, hint, reply string) *value {
		return s.keepOr(hint, fmt.Sprintf("value.Decode(string(%s.Body), %s)", reply, r.Types.Decoder(types.Any)), types.Any, s.fail("err"))
	}
	r.f.currentRows[step.Row] = currentRow{item: decoded(s, "answer", reply)}
	s.b.line("return %s, nil", s.As(step.Field("until"), types.Bool))
	every := r.optional(step, "every", types.Duration, "5 * time.Minute")
	timeout := r.optional(step, "timeout", types.Duration, "time.Hour")
	last, done := "_", r.Temp(step.Name+" done")
	if step.Reads&model.Reply != 0 {
		last = r.Temp(step.Name + " last")
	}
	r.b.line("%s, %s, err := %s.Poll(s, %s, %s, %s, %s, %s)", last, done, action, r.id, request, every, timeout, until)
	r.b.when("err != nil").line("%s", r.b.fail("err"))
	if !step.TimeoutWired {
		r.b.when("!"+done).line("%s", r.fail("runtime.PollTimedOut("+timeout+")"))
	}
	if last != "_" {
		given = parts{model.Reply: known(decoded(r.at(r.item, r.b), step.Name+" reply", last))}
	}
	return r.keep(step.Name+" held", done, types.Bool).code, given
}
