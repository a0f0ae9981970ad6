#!/usr/bin/env bash
# A PostgreSQL cluster for a test to crash. It prints its URL, crashes and recovers once for each
# line of input, and is removed when the input ends.
set -euo pipefail

source "$(dirname "$0")/../../tools/postgresql.sh"
quietly() { "$@" >/dev/null; }

unset LOADREWIND_TEST_POSTGRESQL
postgresql_start </dev/null
echo "$LOADREWIND_TEST_POSTGRESQL"
while read -r; do
    postgresql_run pg_ctl restart --pgdata=data --log=log --mode=immediate --wait --silent </dev/null
    echo recovered
done
