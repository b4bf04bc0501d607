package jev

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

// In seconds, because a huge Retry-After would overflow a Duration.
const firstBackoff, longestWait = 0.25, 30

// No redirect is followed: Go would pass the key on to another port of the same host.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Endpoint is a model behind a URL.
type Endpoint struct {
	BaseURL, Model, APIKeyEnv string
	Timeout                   time.Duration // For each attempt, to the last byte of its reply.
	Retries                   int
}

// NewEndpoint fills in the default timeout and retries, so that 0 retries can mean none.
func NewEndpoint(baseURL, model, apiKeyEnv string) Endpoint {
	return Endpoint{baseURL, model, apiKeyEnv, 10 * time.Second, 2}
}

func (e Endpoint) post(ctx context.Context, path string, body []byte) ([]byte, error) {
	key := strings.TrimSpace(os.Getenv(e.APIKeyEnv))
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fail(Misuse, "the API key is unset, or is not visible ASCII")
	}
	url := strings.TrimRight(e.BaseURL, "/") + path
	for attempt := 0; ; attempt++ {
		pause := min(math.Ldexp(firstBackoff, attempt), longestWait)
		response, reply, err := e.attempt(ctx, url, key, body)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err() // Not an Outage, on which a guard might fail open.
		case err != nil:
			err = fail(Outage, "no whole reply: %s", cause(err))
		case response.StatusCode/100 == 2:
			return reply, nil
		default:
			err = statusError(response.StatusCode, reply)
			if !retryable(response.StatusCode) {
				return nil, err
			}
			if asked, ok := secondsAsked(response.Header); ok {
				pause = asked
			}
		}
		if attempt >= e.Retries || pause > longestWait {
			return nil, err
		}
		select {
		case <-time.After(time.Duration(pause * float64(time.Second))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (e Endpoint) attempt(ctx context.Context, url, key string, body []byte) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return response, reply, err
}

func retryable(status int) bool { return status == 408 || status == 429 || status/100 == 5 }

func secondsAsked(header http.Header) (float64, bool) {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return ms / 1000, true
	}
	seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64)
	return seconds, err == nil && seconds >= 0
}

// statusError tells an outage from a status that the input can cause: 403 from a firewall, 413,
// 422, or the service's 400 for too many tokens.
func statusError(status int, body []byte) error {
	tooLarge := bytes.Contains(body, []byte("max_tokens_exceeded"))
	kind := Refused
	if !tooLarge && (retryable(status) || status == 400 || status == 401) {
		kind = Outage
	}
	return &Error{kind, "HTTP " + strconv.Itoa(status), status}
}

// cause leaves out net/http's own messages, some of which quote the server.
func cause(err error) string {
	var network *net.OpError
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "timed out"
	case errors.As(err, &network):
		return network.Error()
	}
	return "the exchange failed"
}
