package openapi

import (
	"cmp"
	"slices"
	"strings"
)

// A requestBody is what an operation is sent.
type requestBody struct {
	content
	required    bool
	description node
}

func (a *action) requestBody() requestBody {
	holder := a.get("requestBody").resolved()
	if i := slices.IndexFunc(a.parameters, func(p *parameter) bool { return p.in == "body" }); i >= 0 {
		holder = a.parameters[i].node
	}
	body := requestBody{a.contentOf(holder, "consumes"), holder.get("required").IsTrue(), holder.get("description")}
	if body.mediaType == "" {
		return a.formParameters()
	}
	takesNothing := len(body.schema.properties) == 0 && body.schema.at.get("additionalProperties").text() == "false"
	if !body.required && (takesNothing || a.kind == "http.list") {
		return requestBody{}
	}
	return body
}

// formParameters gathers the fields of a form, which version 2.0 lists among the parameters.
func (a *action) formParameters() (body requestBody) {
	s := &schema{at: a.node, origin: a.node, kind: "object", required: map[string]bool{}}
	for _, p := range a.parameters {
		if p.in != "formData" {
			continue
		}
		s.properties, s.required[p.name] = append(s.properties, property{p.name, p.node}), p.required
		body.schema, body.required = s, body.required || p.required
		offered := a.mediaTypes("consumes")
		if p.schema.isFile() || slices.Contains(offered, multipartType) && !slices.Contains(offered, formType) {
			body.mediaType = multipartType
		}
		body.mediaType = cmp.Or(body.mediaType, formType)
	}
	return body
}

func (a *action) sendBody(body requestBody) {
	if body.mediaType == "" {
		return
	}
	contentType := body.header()
	switch mediaType := essence(body.mediaType); {
	case mediaType == formType || mediaType == multipartType:
		contentType = a.sendForm(body)
	case body.isJSON():
		a.fields = append(a.fields, field("body", a.bodyArgument(body, a.typeOf(body.schema, sent, a.name+" body"))))
	case body.isFile():
		a.upload("file")
	default:
		contentType = cmp.Or(contentType, "text/plain")
		a.declare("body", simpleType("string"), body.required, "", sentences(firstSentence(body.description.text()), "Sent as "+contentType))
		a.fields = append(a.fields, field("body", "body"))
	}
	if contentType != "" && contentType != jsonType {
		a.headers = append(a.headers, field("Content-Type", quote(contentType)))
	}
}

func (a *action) bodyArgument(body requestBody, t flowType) string {
	var note string
	if len(t.uses) == 0 { // A declared type says what it is.
		note = a.note(body.description, body.schema)
	}
	a.declare("body", t, body.required, "", note)
	return "body"
}

// sendForm sends a form, with the file that it may hold. It returns the content type, if the step has to name it.
func (a *action) sendForm(body requestBody) (contentType string) {
	if essence(body.mediaType) == multipartType {
		body.schema = a.sendFile(body.schema)
		switch {
		case a.kind != "forward":
			contentType = multipartType
		case len(body.schema.properties) == 0:
			return ""
		default:
			body.required = slices.ContainsFunc(body.schema.properties, func(p property) bool { return body.schema.required[p.name] })
		}
	}
	t := simpleType("any")
	if body.schema.kind == "object" {
		t = a.typeOf(body.schema, sent, a.name+" body")
	}
	value := a.bodyArgument(body, t)
	var fields []entry
	var anyEncoded, anyDeep bool
	for _, p := range body.schema.properties {
		encoding, s := body.encoding.get(p.name), a.schema(p.node)
		if a.swagger {
			encoding = p.node
		}
		isDeep, read := encoding.get("style").text() == "deepObject", member(value, p.name)
		encoded := joined(read, s, a.separator(encoding))
		if essence(body.mediaType) == multipartType && s.kind == "object" && !isDeep {
			encoded = read + " == null ? null : (" + read + " | json)"
		}
		if !p.isReadOnly(s) {
			fields, anyEncoded, anyDeep = append(fields, field(p.name, encoded)), anyEncoded || encoded != read, anyDeep || isDeep
		}
	}
	if anyEncoded {
		value = object(fields)
	}
	a.fields = append(a.fields, field("form", value))
	if anyDeep && a.kind == "http" {
		a.fields = append(a.fields, field("lists", `"indexed"`))
	}
	return contentType
}

// sendFile makes the action upload the file of a multipart form, if it has one, and returns the rest of the form.
// A step uploads one file: the one that is required, or else the first.
func (a *action) sendFile(form *schema) *schema {
	rest := *form
	rest.at, rest.origin, rest.properties = a.node, a.node, nil
	var files, required []string
	for _, p := range form.properties {
		if s := a.schema(p.node); !s.isFile() && !a.schema(s.items).isFile() {
			rest.properties = append(rest.properties, p)
			continue
		}
		files = append(files, p.name)
		if form.required[p.name] {
			required = append(required, p.name)
		}
	}
	if len(files) == 0 {
		return form
	}
	if len(required) > 1 {
		a.fail("it needs the files %s at once, and a step uploads one", mention(strings.Join(required, ", ")))
	}
	name := append(required, files...)[0]
	a.upload(snakeCase(name, "file"))
	a.fields = append(a.fields, field("field", quote(name)))
	return &rest
}

// upload makes the action send a file, whose path is an argument.
func (a *action) upload(argument string) {
	if a.kind == "download" {
		a.fail("it takes a file and gives one, and a step does only one of those")
	}
	a.kind = "forward"
	a.fields = append(a.fields, field("path", a.fileArgument(argument, "The path of the file to send.")))
}
