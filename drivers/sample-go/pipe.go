// The adapter protocol for any Go SDK. There is nothing here to change.
//
// serve reads the messages and calls the adapter's operations. It keeps objects between messages,
// overlaps the messages that are sent together, and reports each error and panic.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

type object = map[string]any

// message has the fields of every operation. The kit's protocol.json describes them.
type message struct {
	ID                 int
	Op, Scenario, Keep string
	Messages           []message

	Classifier       classifierSpec
	State, Questions any
	Rounds           []map[string]string
	Client           string
	InPlace          bool `json:"in_place"`

	Items, Agents []itemSpec
	Judges        []judgeSpec
	Subject, Task string

	Guard hookSpec
	Call  json.RawMessage

	Chat                classifierSpec
	Prompt, Composition string
	Tools               []itemSpec
	Hooks               []hookSpec
	WiderHook           *hookSpec `json:"wider_hook"`
	Guardrail           *guardrailSpec
	Human               humanSpec
	Save, Recover       bool
	Resume              *struct {
		Saved   string
		Answers []*answer
	}
	BeforeLLM []struct {
		Kind, URL, Text string
		Classifier      classifierSpec
		Skills          []itemSpec
	} `json:"before_llm"`
	Verify *struct {
		Classifier  classifierSpec
		Reason      string
		MaxAttempts int `json:"max_attempts"`
	}
}

type classifierSpec struct {
	Keep, Style, Model string
	BaseURL            string `json:"base_url"`
	APIKeyEnv          string `json:"api_key_env"`
	Timeout            *float64
	Retries            *int
	Verbose            bool
	Headers, Transport map[string]string
	RequestParams      any      `json:"request_params"`
	WrapBody           string   `json:"wrap_body"`
	MarkBody           string   `json:"mark_body"`
	OnError            []string `json:"on_error"`
	OnMetric           bool     `json:"on_metric"`
	Evaluate           string
	Chat               *classifierSpec
	Records            []struct {
		State, Questions any
		Response         string
	}
}

type itemSpec struct{ Kind, Name, Description, URL string }

type judgeSpec struct {
	On         []string
	Questions  any
	ChoiceOver *string `json:"choice_over"`
	Rule       ruleSpec
}

type ruleSpec struct {
	Kind      string
	K         int
	Threshold float64
	bandsSpec
}

type bandsSpec struct {
	AskAt             float64 `json:"ask_at"`
	DenyAt            float64 `json:"deny_at"`
	Hysteresis        float64
	Expected          []float64
	AllowUncalibrated bool `json:"allow_uncalibrated"`
}

// hookSpec is the SDK's guard if Kind is "judge", and otherwise a host's own hook.
type hookSpec struct {
	Kind, Keep string

	bandsSpec
	Classifier    classifierSpec
	Levels        []any
	Only, On      []string
	FailClosed    bool     `json:"fail_closed"`
	TaskGuard     bool     `json:"task_guard"`
	MoreQuestions []string `json:"more_questions"`

	Rulings  map[string]hookRuling
	URL      string
	Verdicts []string
}

type hookRuling struct {
	Verdict, Reason string
	Request         json.RawMessage
	Arguments       object
}

type guardrailSpec struct {
	Returns       any
	Async, Throws bool
}

type humanSpec struct{ URL, Via string }

type answer struct {
	ID string
	OK bool
}

// errHost is returned on purpose, where the kit tells one of the host's own functions to fail.
var errHost = errors.New("the host's function failed")

// unrepresentable is the value to panic with if the SDK's types cannot hold an awkward input.
type unrepresentable string

// noOwnError matches no error, for an SDK that has no error type of its own.
type noOwnError struct{ error }

// returned is an error that the SDK returned, on its way from must to the reply.
type returned struct{ error }

// must ends the operation with the SDK's error, if there is one.
func must[T any](result T, err error) T {
	if err != nil {
		panic(returned{err})
	}
	return result
}

// check is must for the adapter's own work, whose errors are not charged to the SDK.
func check[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// parse keeps each untyped number as a json.Number, since a float64 would round large integers.
func parse[T any](text []byte) (parsed T) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&parsed)
	return check(parsed, err)
}

// snapshot encodes a result now, so that no later change to it shows.
func snapshot(result any) json.RawMessage { return check(json.Marshal(result)) }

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
			return check(strconv.ParseInt(content.(string), 10, 64))
		case "float":
			return check(strconv.ParseFloat(content.(string), 64))
		case "utf16":
			var text []byte
			for _, unit := range content.([]any) {
				if r := rune(check(unit.(json.Number).Int64())); utf16.IsSurrogate(r) {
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

// pick gives these members of a map, as an `on` does.
func pick(whole any, keys []string) object {
	part := object{}
	for _, key := range keys {
		if member, ok := whole.(object)[key]; ok {
			part[key] = member
		}
	}
	return part
}

// memory is emptied when the next scenario starts.
var memory sync.Map

// kept builds an object once for each name in a scenario. With no name, it builds a new one.
func kept[T any](name string, build func() T) T {
	if name == "" {
		return build()
	}
	once, _ := memory.LoadOrStore(name, sync.OnceValue(build))
	return once.(func() T)()
}

// owned gives the map that the last call had under this name, refilled, if the message asks that.
func owned[M ~map[string]V, V any](m message, name string, given M) M {
	if !m.InPlace {
		return given
	}
	container := kept("the host's "+name, func() M { return M{} })
	clear(container)
	maps.Copy(container, given)
	return container
}

// stateOf gives the state to evaluate.
func stateOf(m message) any {
	state := value(m.State)
	if members, ok := state.(object); ok {
		return owned(m, "state", members)
	}
	return state
}

var events struct {
	sync.Mutex
	list []object
}

// emit tells the kit what one of the host's callbacks received.
func emit(event object) {
	events.Lock()
	defer events.Unlock()
	events.list = append(events.list, event)
}

func takeEvents() []object {
	events.Lock()
	defer events.Unlock()
	taken := append([]object{}, events.list...)
	events.list = nil
	return taken
}

func warn(text string) { emit(object{"event": "warning", "text": text}) }

// evaluating makes the call once for each of the message's rounds, and gives the last result.
// It tells the kit if a kept classifier alters the inputs.
func evaluating[T any](m message, inputs []any, call func() (T, error)) (last T) {
	if m.Classifier.Keep != "" {
		before := fmt.Sprintf("%#v", inputs)
		defer func() {
			if fmt.Sprintf("%#v", inputs) != before {
				emit(object{"event": "inputs-changed"})
			}
		}()
	}
	if m.Rounds == nil {
		return must(call())
	}
	for _, variables := range m.Rounds {
		for name, text := range variables {
			os.Setenv(name, text)
		}
		last = must(call())
	}
	return last
}

// post calls the mock, as a tool does.
func post(url string, payload any) []byte {
	body := bytes.NewReader(check(json.Marshal(payload)))
	response := check(http.Post(url, "application/json", body))
	defer response.Body.Close()
	return check(io.ReadAll(response.Body))
}

// ruling is what a host's own hook says of a call.
func (hook hookSpec) ruling(name string, arguments any) (hookRuling, error) {
	said := hookRuling{Verdict: "allow"}
	if hook.Kind == "scripted" {
		said = parse[hookRuling](post(hook.URL, object{"name": name, "arguments": arguments}))
	} else {
		members, _ := arguments.(object)
		command, isText := members["command"].(string)
		if fixed, listed := hook.Rulings[command]; isText && listed {
			said = fixed
		}
	}
	if said.Verdict == "throw" {
		return hookRuling{}, errHost
	}
	return said, nil
}

// verdict is what the guardrail returns.
func (guardrail guardrailSpec) verdict() (any, error) {
	if guardrail.Throws {
		return nil, errHost
	}
	return value(guardrail.Returns), nil
}

// ask gives the human's Answer to each Request, or nil where there is none.
func (human humanSpec) ask(requests ...any) ([]*answer, error) {
	reply := post(human.URL, requests)
	if _, throws := parse[any](reply).(object); throws {
		return nil, errHost
	}
	return parse[[]*answer](reply), nil
}

// sourceOf gives the file that a function was compiled from.
func sourceOf(function any) string {
	entry := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	return file
}

type operations map[string]func(message) any

// serve answers messages until the input ends. Own is the type of the SDK's own errors, and
// statusOf reads the HTTP status from one, or gives 0.
func serve[Own error](offered operations, statusOf func(Own) int) {
	replies := os.Stdout
	os.Stdout = os.Stderr
	adapter, scenario := server[Own]{offered, statusOf}, ""
	input := json.NewDecoder(os.Stdin)
	input.UseNumber()
	for input.More() {
		var m message
		if err := input.Decode(&m); err != nil {
			log.Fatal(err)
		}
		if m.Scenario != scenario {
			scenario = m.Scenario
			memory.Clear()
		}
		reply := adapter.endingOf(m)
		reply["id"], reply["events"] = m.ID, takeEvents()
		replies.Write(append(ascii(check(json.Marshal(reply))), '\n'))
	}
}

type server[Own error] struct {
	operations operations
	statusOf   func(Own) int
}

func (s server[Own]) endingOf(m message) (ending object) {
	defer func() {
		if fault := recover(); fault != nil {
			ending = object{"error": s.describe(fault)}
		}
	}()
	operation := s.operations[m.Op]
	if m.Op == "together" {
		operation = s.together
	}
	if operation == nil {
		panic("this adapter has no operation " + m.Op)
	}
	// Encoded here, so that a result which JSON cannot hold ends only this operation.
	return object{"ok": snapshot(operation(m))}
}

func (s server[Own]) together(m message) any {
	endings := make([]object, len(m.Messages))
	var running sync.WaitGroup
	running.Add(len(endings))
	for i, each := range m.Messages {
		go func() {
			defer running.Done()
			endings[i] = s.endingOf(each)
		}()
	}
	running.Wait()
	return object{"replies": endings}
}

func (s server[Own]) describe(fault any) object {
	described := func(kind string, cause any) object {
		return object{
			"kind": kind, "type": fmt.Sprintf("%T", cause),
			"message": fmt.Sprint(cause), "detail": fmt.Sprintf("%+v", cause),
		}
	}
	switch fault := fault.(type) {
	case unrepresentable:
		return described("unrepresentable", fault)
	case returned:
		var own Own
		if !errors.As(fault.error, &own) {
			return described("stray", fault.error)
		}
		report := described("sdk", fault.error)
		if status := s.statusOf(own); status != 0 {
			report["status"] = status
		}
		return report
	}
	if fault == errHost || !panickedInAdapter() {
		return described("stray", fault)
	}
	report := described("adapter", fault)
	report["detail"] = string(debug.Stack())
	return report
}

// panickedInAdapter tells whether the panic in hand began in this package, and so not in the SDK.
// It looks past the standard library, to its caller.
func panickedInAdapter() bool {
	standardLibrary := path.Dir(path.Dir(sourceOf(errors.New)))
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	origin, searching := "", false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		// A panic can be raised again, as kept does. The deepest is the first.
		if frame.Function == "runtime.gopanic" {
			searching = true
		} else if searching && !strings.HasPrefix(frame.File, standardLibrary) {
			origin, searching = frame.Function, false
		}
	}
	return strings.HasPrefix(origin, "main.")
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
