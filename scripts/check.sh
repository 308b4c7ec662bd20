#!/bin/sh
# Lint, types, the direction of imports, and whether the SPA's client still matches the API.
set -eux

ruff check
ruff format --check
lint-imports

# Beside the next step, which on a first run compiles the numerical code on one core.
mypy &
types=$!

client=frontend/src/api/schema.d.ts
before=$(cksum < $client)
npm --prefix frontend run generate
[ "$before" = "$(cksum < $client)" ] || { echo "$client was out of date: commit the new one." >&2; exit 1; }
npm --prefix frontend run check
wait $types
