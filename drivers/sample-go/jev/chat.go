package jev

import (
	"context"
	"encoding/json"
)

// Message is one message of an OpenAI-style chat.
type Message struct {
	Role       string         `json:"role"`
	Content    string         `json:"content"`
	ToolCalls  []FunctionCall `json:"tool_calls,omitempty"`
	ToolCallID string         `json:"tool_call_id,omitempty"`
}

// FunctionCall is a tool call as the model wrote it.
type FunctionCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

func complete(ctx context.Context, chat Endpoint, messages []Message, tools []Tool) (Message, error) {
	request := map[string]any{"model": chat.Model, "messages": messages}
	var declared []any
	for _, tool := range tools {
		declared = append(declared, map[string]any{"type": "function", "function": map[string]any{
			"name": tool.Name, "description": tool.Description,
			"parameters": map[string]any{"type": "object", "properties": map[string]any{}},
		}})
	}
	if declared != nil { // Providers refuse an empty list.
		request["tools"] = declared
	}
	body, err := json.Marshal(request)
	if err == nil {
		body, err = chat.post(ctx, "/chat/completions", body)
	}
	if err != nil {
		return Message{}, err
	}
	var reply struct{ Choices []struct{ Message Message } }
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return Message{}, fail(Outage, "the body is not a chat completion")
	}
	return reply.Choices[0].Message, nil
}
