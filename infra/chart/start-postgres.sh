#!/bin/sh
# Starts the bundled PostgreSQL, with the arguments as its flags. It takes the place of the image's entrypoint, which
# sets a password only on an empty volume.
set -eu
# As process 1, it would otherwise ignore a request to stop.
trap 'exit 1' TERM INT

alone() { postgres --single -D "$1" -c exit_on_error=on -c log_checkpoints=off postgres >/dev/null; }

if [ ! -e "$PGDATA" ]; then
  # Made aside, so that a start that is cut short leaves no half of a database.
  rm -rf "$PGDATA.new"
  initdb --username=postgres --auth=reject --encoding=UTF8 --locale=C --no-instructions "$PGDATA.new"
  alone "$PGDATA.new" <<'SQL'
create role isomer login
create database isomer owner isomer
SQL
  mv "$PGDATA.new" "$PGDATA"
fi

# The kubelet may have opened it to the pod's group, which PostgreSQL refuses.
chmod 0700 "$PGDATA"

# The Secret decides, so a volume may outlive it. The server reads the file: nothing is quoted, and nothing logged.
alone "$PGDATA" <<'SQL'
do $$ begin execute format('alter role isomer password %L', pg_read_file('/etc/statestore-secret/password')); end $$
SQL

exec postgres "$@"
