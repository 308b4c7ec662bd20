#!/bin/sh
# Installs the programs that some tests drive, where that needs no password. Those tests are skipped otherwise.
set -eu

missing=
command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || missing="$missing postgresql"
for program in chromium curl jq strace; do
    command -v $program >/dev/null || missing="$missing $program"
done
[ -d /usr/share/fonts/truetype/liberation ] || ! command -v apt-get >/dev/null || missing="$missing fonts-liberation"
command -v ip >/dev/null || missing="$missing iproute2"
if [ -n "$missing" ]; then
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes $missing >/dev/null
    else
        echo "Not installed, so the tests that need them will be skipped:$missing"
    fi
fi

if [ ! -x .tools/deploy/bin/kustomize ]; then
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$PWD/.tools/deploy" --channel conda-forge docker-compose kustomize
    else
        echo "Without micromamba, the deployment files are checked only if docker-compose and kustomize are on PATH."
    fi
fi
