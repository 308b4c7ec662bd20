#!/bin/sh
# Lint, types, the direction of imports, and whether the SPA's client still matches the API.
set -eux

ruff check
ruff format --check
mypy
lint-imports
npm --prefix frontend run check

client=frontend/src/api/schema.d.ts
before=$(cksum < $client)
npm --prefix frontend run generate
[ "$before" = "$(cksum < $client)" ] || { echo "$client was out of date: commit the new one." >&2; exit 1; }
