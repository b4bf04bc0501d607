// The adapter protocol for any Go SDK. There is nothing here to change.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"unicode/utf16"
)

type object = map[string]any

type message struct {
	ID               int
	Op, Prompt       string
	Classifier, Chat classifierSpec
	State, Questions any
	Items, Tools     []struct{ Name, Description, URL string }
	Judges           []judgeSpec
	Guard            hookSpec
	Call             json.RawMessage
	Hooks            []hookSpec
	WiderHook        *hookSpec `json:"wider_hook"`
	Guardrail        *struct{ Returns string }
	Human            struct{ URL, Via string }
}

type classifierSpec struct {
	Style, Model string
	BaseURL      string `json:"base_url"`
	APIKeyEnv    string `json:"api_key_env"`
	Timeout      *float64
	Retries      *int
	Records      []struct {
		State, Questions any
		Response         string
	}
}

type judgeSpec struct {
	On         []string
	Questions  any
	ChoiceOver *string `json:"choice_over"`
	Rule       ruleSpec
}

type ruleSpec struct {
	Kind                  string
	K                     int
	Threshold, Hysteresis float64
	AskAt                 float64 `json:"ask_at"`
	DenyAt                float64 `json:"deny_at"`
	Expected              []float64
	AllowUncalibrated     bool `json:"allow_uncalibrated"`
}

type hookSpec struct {
	ruleSpec
	Classifier classifierSpec
	Levels     []any
	FailClosed bool `json:"fail_closed"`
	Only       []string
	Rulings    map[string]struct {
		Verdict, Reason string
		Request         json.RawMessage
	}
}

// events is what the host's callbacks have received for the message in hand.
var events []object

func warn(text string) { events = append(events, object{"event": "warning", "text": text}) }

// value gives host data, from the protocol's form.
func value(encoded any) any {
	if list, ok := encoded.([]any); ok {
		items := make([]any, len(list))
		for i, item := range list {
			items[i] = value(item)
		}
		return items
	}
	tagged, _ := encoded.(object)
	for tag, content := range tagged {
		switch tag {
		case "map":
			members := object{}
			for _, pair := range value(content).([]any) {
				members[pair.([]any)[0].(string)] = pair.([]any)[1]
			}
			return members
		case "int":
			return must(strconv.ParseInt(content.(string), 10, 64))
		case "float":
			return must(strconv.ParseFloat(content.(string), 64))
		case "utf16":
			var text []byte
			for _, unit := range content.([]any) {
				if r := rune(unit.(float64)); utf16.IsSurrogate(r) {
					// By hand, because Go's encoders would repair it.
					text = append(text, 0xED, 0x80|byte(r>>6&0x3F), 0x80|byte(r&0x3F))
				} else {
					text = append(text, string(r)...)
				}
			}
			return string(text)
		case "symbol":
			return content
		}
	}
	return encoded
}

// post calls the mock, as a tool or a human does.
func post(url string, payload any) []byte {
	response := must(http.Post(url, "application/json", bytes.NewReader(must(json.Marshal(payload)))))
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

func parse[T any](text []byte) (parsed T) {
	err := json.Unmarshal(text, &parsed)
	return must(parsed, err)
}

// must ends the operation with the error, which perform reports.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// serve answers messages until the input ends. Own is the type of the SDK's own errors.
func serve[Own error](operations map[string]func(message) any) {
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var m message
		if err := input.Decode(&m); err != nil {
			log.Fatal(err)
		}
		events = []object{}
		reply := perform[Own](operations[m.Op], m)
		reply["id"], reply["events"] = m.ID, events
		os.Stdout.Write(append(ascii(must(json.Marshal(reply))), '\n'))
	}
}

func perform[Own error](operation func(message) any, m message) (reply object) {
	if operation == nil {
		return object{"error": object{"kind": "adapter", "message": "no operation " + m.Op}}
	}
	defer func() {
		if fault := recover(); fault != nil {
			kind := "stray"
			if err, ok := fault.(error); ok && errors.As(err, new(Own)) {
				kind = "sdk"
			}
			reply = object{"error": object{
				"kind": kind, "type": fmt.Sprintf("%T", fault),
				"message": fmt.Sprint(fault), "detail": fmt.Sprintf("%+v", fault),
			}}
		}
	}()
	return object{"ok": operation(m)}
}

func ascii(text []byte) (escaped []byte) {
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		if unit < 0x80 {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
