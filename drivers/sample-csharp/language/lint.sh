#!/bin/sh
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export DOTNET_CLI_HOME="$scratch" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false

# On copies, because dotnet format writes obj/ beside the project.
cd drivers/sample-csharp
cp -R . "$scratch/sample"
rm -r "$scratch/sample/language"
# The client's adapter, beside the pipe as init writes it.
cp -R language/client "$scratch/client"
cp Pipe.cs Adapter.csproj nuget.config "$scratch/client"
for project in sample client; do
    cd "$scratch/$project"
    dotnet build --disable-build-servers -warnaserror
    dotnet format --no-restore --verify-no-changes
done
