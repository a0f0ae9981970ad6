# Sourced by ./dev: a private PostgreSQL cluster on loopback, for one run of the tests.

postgresql_folder=

# postgresql_run PROGRAM ARGUMENT...: the server refuses to run as root.
postgresql_run() {
    local program as_owner=()
    program=$(printf '%s\n' /usr/lib/postgresql/*/bin/"$1" | sort -V | tail -n 1)
    [[ -x $program ]] || program=$1
    shift
    ((EUID != 0)) || as_owner=(runuser -u postgres --)
    (cd "$postgresql_folder" && "${as_owner[@]}" "$program" "$@")
}

# Exports LOADREWIND_TEST_POSTGRESQL, unless it names a server already.
postgresql_start() {
    [[ -z ${LOADREWIND_TEST_POSTGRESQL:-} ]] || return 0
    postgresql_folder=$(mktemp -d -t loadrewind-postgresql-XXXXXX)
    trap postgresql_stop EXIT
    ((EUID != 0)) || chown postgres "$postgresql_folder"
    quietly postgresql_run initdb --pgdata=data --username=loadrewind --auth=trust \
        --encoding=UTF8 --locale=C.UTF-8 --no-sync || return

    # The port may be taken. These lie below the range that the kernel hands out.
    local port
    for port in $(shuf -i 20000-29999 -n 5); do
        postgresql_run pg_ctl start --pgdata=data --log=log --wait --silent --options="-p $port \
            -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off \
            -c wal_level=minimal -c max_wal_senders=0 -c full_page_writes=off" || continue
        export LOADREWIND_TEST_POSTGRESQL=postgresql://loadrewind@127.0.0.1:$port/postgres
        return 0
    done
    cat "$postgresql_folder/log" >&2
    return 1
}

postgresql_stop() {
    [[ -n $postgresql_folder ]] || return 0
    if [[ -f $postgresql_folder/data/postmaster.pid ]]; then
        postgresql_run pg_ctl stop --pgdata=data --mode=immediate --silent
    fi
    rm -rf "$postgresql_folder"
    postgresql_folder=
}
