package jev

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// Canonical writes JSON data in the canonical form. json.Marshal cannot: it always escapes
// U+2028 and U+2029, and it replaces invalid UTF-8 without a word.
func Canonical(value any) ([]byte, error) {
	var w writer
	w.value(value)
	return w.Bytes(), w.err
}

// The service takes no deeper body.
const maxDepth = 64

type writer struct {
	bytes.Buffer
	depth int
	err   error
}

func (w *writer) value(value any) {
	switch v := value.(type) {
	case string:
		w.text(v)
	case []any:
		w.list('[', ']', len(v), func(i int) { w.value(v[i]) })
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v)) // Go compares strings by their UTF-8 bytes.
		w.list('{', '}', len(keys), func(i int) {
			w.text(keys[i])
			w.WriteByte(':')
			w.value(v[keys[i]])
		})
	case nil, bool, int, int64, float64, json.Number:
		token, err := json.Marshal(v)
		if err != nil {
			w.err = fail(Misuse, "%v is not a JSON number", v)
		}
		w.Write(token)
	default:
		w.err = fail(Misuse, "%T is not JSON data", v)
	}
}

func (w *writer) list(start, end byte, count int, member func(int)) {
	if w.depth == maxDepth {
		w.err = fail(Misuse, "the data nests more than %d levels", maxDepth)
		return
	}
	w.depth++
	w.WriteByte(start)
	for i := range count {
		if i > 0 {
			w.WriteByte(',')
		}
		member(i)
	}
	w.WriteByte(end)
	w.depth--
}

var shortEscapes = [256]string{
	'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`,
}

func (w *writer) text(text string) {
	if !utf8.ValidString(text) {
		w.err = fail(Misuse, "a string is not valid UTF-8")
	}
	w.WriteByte('"')
	for _, b := range []byte(text) {
		switch {
		case shortEscapes[b] != "":
			w.WriteString(shortEscapes[b])
		case b < ' ':
			fmt.Fprintf(w, `\u%04x`, b)
		default:
			w.WriteByte(b)
		}
	}
	w.WriteByte('"')
}
