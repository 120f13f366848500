package setting

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

// Decode fills a struct from a JSON document. An unknown key is an error. Errors have their place in file.
func Decode(file string, document []byte, into any) error {
	text, err := io.ReadAll(read.Text(bytes.NewReader(document)))
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, into, json.RejectUnknownMembers(true))
	at := func(offset int64, cause, remedy string) error {
		before := text[:min(offset, int64(len(text)))]
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		return &diag.Error{File: file, Pos: diag.Pos{Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1}, Cause: cause, Remedy: remedy}
	}
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		key := diag.Quote(fault.JSONPointer.LastToken())
		if own, ok := errors.AsType[*diag.Error](err); ok {
			return at(fault.ByteOffset, key+": "+own.Cause, own.Remedy)
		}
		if errors.Is(err, json.ErrUnknownName) {
			return at(fault.ByteOffset, "there is no key "+key, "use one of: "+strings.Join(slices.Sorted(maps.Keys(keysOf(fault.GoType))), ", "))
		}
		if fault.JSONPointer == "" {
			key = "the document"
		}
		return at(fault.ByteOffset, key+" has the wrong kind of value", "write "+kindOf(fault.GoType))
	}
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return at(fault.ByteOffset, "this is not JSON: "+fault.Err.Error(), `write an object such as {"key": "value"}`)
	}
	return err
}

func keysOf(t reflect.Type) map[string]bool {
	keys := map[string]bool{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			keys[name] = true
		}
	}
	return keys
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}
