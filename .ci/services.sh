# Source this to run the service tests against real PostgreSQL, Redis and S3 (SeaweedFS) as well.
# It installs what is absent, starts all three on loopback, and stops them when the shell exits.

services_dir=$(mktemp -d)
services_pids=()
seaweed_home=${XDG_CACHE_HOME:-$HOME/.cache}/limnolens/seaweedfs

services_install() {
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || ! command -v redis-server >/dev/null; then
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql redis-server
  fi
  [ -x "$seaweed_home/bin/weed" ] || micromamba create -q -y -p "$seaweed_home" -c conda-forge seaweedfs
}

# PostgreSQL refuses to run as root.
services_postgres() {
  local as=() programs=(/usr/lib/postgresql/*/bin)
  [ "$(id -u)" != 0 ] || as=(runuser -u postgres --)
  (cd / && "${as[@]}" "${programs[-1]}/$1" -D "$services_dir/postgres" "${@:2}")
}

services_stop() {
  services_postgres pg_ctl -s -m immediate stop || true
  kill -9 "${services_pids[@]}" 2>/dev/null || true
  wait "${services_pids[@]}" 2>/dev/null || true
  rm -rf "$services_dir"
}

services_wait_for() {
  for _ in $(seq 240); do
    "$@" >/dev/null 2>&1 && return
    sleep 0.5
  done
  echo "gave up waiting for: $*" >&2
  tail -n 20 "$services_dir"/*.log >&2
  return 1
}

services_start() {
  local postgres redis s3 s3_grpc master master_grpc volume volume_grpc filer filer_grpc
  read -r postgres redis s3 s3_grpc master master_grpc volume volume_grpc filer filer_grpc < <(
    python3 -c 'import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(10)]
print(*(each.getsockname()[1] for each in held))'
  )
  export TEST_POSTGRES_URL=postgresql://limnolens@127.0.0.1:$postgres/postgres
  export TEST_REDIS_URL=redis://127.0.0.1:$redis
  export TEST_S3_URL=s3://limnolens
  export AWS_ENDPOINT_URL=http://127.0.0.1:$s3 AWS_ALLOW_HTTP=true AWS_REGION=us-east-1
  export AWS_ACCESS_KEY_ID=limnolens-test AWS_SECRET_ACCESS_KEY=limnolens-test

  mkdir "$services_dir"/{postgres,seaweed}
  chmod 755 "$services_dir"
  [ "$(id -u)" != 0 ] || chown postgres "$services_dir/postgres"

  (cd "$services_dir/seaweed" && exec "$seaweed_home/bin/weed" server -dir=. \
    -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.port="$master" -master.port.grpc="$master_grpc" -master.volumeSizeLimitMB=1024 \
    -volume.port="$volume" -volume.port.grpc="$volume_grpc" -volume.max=32 \
    -filer.port="$filer" -filer.port.grpc="$filer_grpc" \
    -s3 -s3.port="$s3" -s3.port.grpc="$s3_grpc" -s3.port.iceberg=0 \
    -filer.localSocket=filer.sock -s3.localSocket=s3.sock) >"$services_dir/seaweed.log" 2>&1 &
  services_pids+=($!)
  redis-server --bind 127.0.0.1 --port "$redis" --databases 1000 --save '' >"$services_dir/redis.log" &
  services_pids+=($!)
  services_postgres initdb -U limnolens -A trust -E UTF8 --no-sync >"$services_dir/postgres.log"
  services_postgres pg_ctl -s -w -l "$services_dir/postgres/log" start \
    -o "-c listen_addresses=127.0.0.1 -p $postgres -c unix_socket_directories='' -c max_connections=200"

  local s3_put=(curl -fsS --noproxy '*' -X PUT --aws-sigv4 aws:amz:us-east-1:s3
    --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD')
  services_wait_for redis-cli -h 127.0.0.1 -p "$redis" ping
  services_wait_for "${s3_put[@]}" "$AWS_ENDPOINT_URL/limnolens"
  services_wait_for "${s3_put[@]}" -d ready "$AWS_ENDPOINT_URL/limnolens/ready"
}

trap services_stop EXIT
services_install
services_start
