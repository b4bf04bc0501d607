#!/bin/sh
set -eu
cd drivers/sample-go

# gofmt -l exits with 0 whatever it finds.
unformatted=$(gofmt -l .)
if [ -n "$unformatted" ]; then
    gofmt -d .
    exit 1
fi
CGO_ENABLED=0 GOTOOLCHAIN=local GOWORK=off go vet ./...
