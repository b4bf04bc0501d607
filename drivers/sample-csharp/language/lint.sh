#!/bin/sh
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export DOTNET_CLI_HOME="$scratch" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false

# On a copy, because dotnet format writes obj/ beside the project.
cp -R drivers/sample-csharp "$scratch/sample-csharp"
cd "$scratch/sample-csharp"
rm -r language
dotnet build --disable-build-servers -warnaserror
dotnet format --no-restore --verify-no-changes
