# Sourced: starts a throwaway PostgreSQL server on loopback for the storage tests, and stops it
# when the shell exits.

pg_bin=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1)")
pg_folder=$(mktemp -d /tmp/fine-gui-postgres.XXXXXX)
pg_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
pg_user=()
if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root
  chown postgres "$pg_folder"
  pg_user=(runuser -u postgres --)
fi
pg() { (cd "$pg_folder" && "${pg_user[@]}" "$pg_bin/$1" -D "$pg_folder/data" "${@:2}" >/dev/null); }

trap 'pg pg_ctl stop -m immediate || true; rm -rf "$pg_folder"' EXIT
pg initdb -U postgres -A trust -E UTF8 --no-locale --no-sync
pg pg_ctl start -w -l "$pg_folder/log" -o "-h 127.0.0.1 -p $pg_port -k $pg_folder"
export FINE_GUI_TEST_POSTGRES="postgresql://postgres@127.0.0.1:$pg_port/postgres"
