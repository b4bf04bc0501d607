#!/bin/sh
set -eu
cd drivers/sample-go

# gofmt -l exits with 0 whatever it finds.
unformatted=$(gofmt -l .)
if [ -n "$unformatted" ]; then
    gofmt -d .
    exit 1
fi
export CGO_ENABLED=0 GOTOOLCHAIN=local GOWORK=off
go vet ./...

# The client's adapter, beside the pipe as init writes it.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp language/client/* pipe.go "$scratch"
go -C "$scratch" vet .
