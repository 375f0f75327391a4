#!/bin/sh
# Hands secrets to a command through its environment: NAME_FILE names the file that holds NAME.
set -eu

for name in NEO4J_PASSWORD PATHLOOM_KEY PATHLOOM_READ_TOKEN PATHLOOM_WRITE_TOKEN; do
    file=$(printenv "${name}_FILE") || continue
    value=$(cat "$file")
    export "$name=$value"
done
exec "$@"
