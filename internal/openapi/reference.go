package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/internal/document"
)

// A reference is the text of a $ref, which means one thing throughout a file.
type reference struct {
	file *file
	text string
}

type target struct {
	node
	err error
}

// maxReferenceChain is the most references that may lead from one to the next.
const maxReferenceChain = 100

// resolved returns what n refers to, or n itself if it is not a reference.
func (n node) resolved() node {
	first := n.get("$ref")
	for range maxReferenceChain {
		ref := n.get("$ref")
		if ref.Kind() != document.String {
			return n
		}
		key := reference{n.file, ref.text()}
		found, known := n.file.references[key]
		if !known {
			found.node, found.err = key.follow()
			n.file.references[key] = found
		}
		if found.err != nil {
			ref.fail("cannot follow the $ref %s: %v", mention(key.text), found.err)
			return node{}
		}
		n = found.node
	}
	first.fail("the $ref %s goes in a circle, or through more than %d others", mention(first.text()), maxReferenceChain)
	return node{}
}

func (ref reference) follow() (node, error) {
	address, pointer, _ := strings.Cut(ref.text, "#")
	path := ref.file.path
	if address != "" {
		if strings.Contains(address, "://") || strings.HasPrefix(address, "//") {
			return node{}, errors.New("flowc fetches nothing; save that file in the description's folder, and refer to it there")
		}
		address = filepath.FromSlash(unescape(address))
		path = filepath.Join(filepath.Dir(path), address)
		if filepath.IsAbs(address) || !filepath.IsLocal(path) {
			return node{}, errors.New("it leaves the description's folder")
		}
	}
	n, err := ref.file.loadReferred(path)
	if err != nil {
		return node{}, err
	}
	if pointer != "" && pointer[0] != '/' {
		return node{}, errors.New(`what follows its "#" must be a path that starts with "/"`)
	}
	label := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	for _, key := range strings.Split(unescape(pointer), "/")[1:] {
		key = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
		n = n.lookUp(key)
		if !n.Exists() {
			return node{}, fmt.Errorf("there is no %s there", mention(key))
		}
		if _, err := strconv.Atoi(key); err != nil && key != "schema" && key != "items" && key != "content" && !strings.Contains(key, "/") {
			label = key
		}
	}
	if _, named := ref.file.labels[n]; !named {
		ref.file.labels[n] = label
	}
	return n, nil
}

// unescape undoes percent-encoding. Many descriptions leave a "%" bare, and it then stands for itself.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// lookUp returns a member by its key or an item by its index, in a time that does not grow with their number.
func (n node) lookUp(key string) node {
	if !n.Exists() {
		return n
	}
	index := n.file.indexes[n]
	if index == nil {
		index = map[string]node{}
		for child := range n.children() {
			if n.Kind() == document.Array {
				index[strconv.Itoa(len(index))] = child
			} else {
				index[child.Key()] = child
			}
		}
		n.file.indexes[n] = index
	}
	return index[key]
}
