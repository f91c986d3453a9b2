#!/usr/bin/env bash
# `make test-deploy`: checks the template, builds it, and deploys the archive to the ministack emulator and uses it.
# Slower steps run when named: `suite` runs the tests on that emulator's DynamoDB, and `install` tries cargo install.
set -euo pipefail

checkout=$PWD
scratch=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
unset AWS_PROFILE AWS_SESSION_TOKEN
export AWS_ENDPOINT_URL=http://127.0.0.1:$port AWS_REGION=us-east-1 AWS_DEFAULT_REGION=us-east-1
export AWS_ACCESS_KEY_ID=local AWS_SECRET_ACCESS_KEY=local AWS_EC2_METADATA_DISABLED=true SAM_CLI_TELEMETRY=0

step() { printf '\n== %s\n' "$*"; }
field() { python3 -c 'import functools, json, sys; print(functools.reduce(dict.get, sys.argv[1:], json.load(sys.stdin)))' "$@"; }
expect() { [ "$1" = "$2" ] || { echo "expected $2, got $1" >&2; exit 1; }; }
wait_for() {
  for _ in $(seq 600); do "$@" >/dev/null 2>&1 && return; sleep 0.2; done
  echo "gave up waiting for: $*" >&2
  exit 1
}

# tool URL KEY NAME ARGUMENTS: prints the tool's structuredContent.
tool() {
  curl --silent --show-error --fail-with-body "$1/api/mcp" -H "Authorization: Bearer $2" -H 'Content-Type: application/json' \
    -d "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {\"name\": \"$3\", \"arguments\": $4}}" |
    python3 -c 'import json, sys; result = json.load(sys.stdin)["result"]; print(json.dumps(result.get("structuredContent") or sys.exit(result)))'
}

# change URL KEY NAME FIELDS: previews and confirms.
change() {
  local token
  token=$(tool "$1" "$2" "$3" "{$4}" | field confirm_token)
  expect "$(tool "$1" "$2" "$3" "{$4, \"confirm_token\": \"$token\"}" | field changed)" True
}

# main_job URL KEY: changes a group over MCP, and sees the change through REST.
main_job() {
  change "$1" "$2" group_save '"name": "Trial run"'
  change "$1" "$2" group_add_members '"group": "Trial run", "match": {"query": "maya chen"}'
  expect "$(curl --silent --get "$1/api/v1/actions/members_search" -H "Authorization: Bearer $2" \
    --data-urlencode 'match={"query": "maya", "groups": ["Trial run"]}' | field total)" 1
}

# try_installed COMMAND
try_installed() {
  local folder
  folder=$(mktemp -d -p "$scratch")
  (cd "$folder" && exec "$1" serve --demo --port 0 --ready-file ready.json >/dev/null) &
  started+=($!)
  wait_for test -e "$folder/ready.json"
  main_job "$(field url <"$folder/ready.json")" "$(field keys write <"$folder/ready.json")"
}

step "The template passes SAM's lint and the serverless rules, and builds"
sam validate --lint
cfn-lint template.yaml --append-rules cfn_lint_serverless.rules
sam build --build-dir "$scratch/build" >"$scratch/build.log" 2>&1 || { cat "$scratch/build.log"; exit 1; }
cmp "$scratch/build/OauthTokenFunction/bootstrap" target/lambda/oauth-token/bootstrap
cmp "$scratch/build/McpFunction/pdf-text" target/lambda/pdf-text/bootstrap

step "The archive's command serves the demo outside the checkout"
tar -C "$scratch" -xzf dist/club-office.tar.gz
cd "$scratch/club-office"
try_installed "$PWD/club-office"

step "The archive deploys to the emulator"
# By default it listens on every interface, and removes Docker containers.
BIND_HOST=127.0.0.1 GATEWAY_PORT=$port SFTP_ENABLED=0 IOT_MTLS_ENABLED=0 DOCKER_HOST="unix://$scratch/absent" \
  TMPDIR=$scratch ministack >"$scratch/emulator.log" 2>&1 &
started+=($!)
wait_for curl --silent --fail "$AWS_ENDPOINT_URL/_ministack/health"
# Its gateway has a port, but leaves that out of the host that it reports to a function.
# shellcheck disable=SC2016
sed -i 's|PUBLIC_URL: .*|PUBLIC_URL: !Sub http://${MainApi}.execute-api.localhost|' template.yaml
sam deploy --stack-name office --resolve-s3 --capabilities CAPABILITY_IAM --no-confirm-changeset \
  --parameter-overrides MailFrom=office@club.example SendTexts=true >"$scratch/deploy.log" 2>&1 ||
  { cat "$scratch/deploy.log"; exit 1; }

step "A club is created there, and used through the emulated gateway"
url=$(./club-office club create oak --name Oak --zone Europe/London --currency GBP \
  --admin-email admin@oak.example --admin-name Admin --stack office --json | field url)
key=$(./club-office key create --club oak --name Trial --access write --stack office)
change "$url" "$key" member_save '"name": "Maya Chen", "email": "maya@oak.example"'
main_job "$url" "$key"

step "S3, Secrets Manager, SES and SNS answer their real SDKs"
change "$url" "$key" file_save '"name": "note.txt", "content": "En garde"'
expect "$(./club-office tenant backup oak oak.zip --stack office --json | field files)" 1
./club-office signing-key rotate --stack office
for domain in club.example oak.example; do
  curl --silent --show-error --fail "$AWS_ENDPOINT_URL/v2/email/identities" -H 'Content-Type: application/json' \
    -d "{\"EmailIdentity\": \"$domain\"}" >/dev/null
done
change "$url" "$key" message_send '"match": {"query": "maya"}, "subject": "Trial mail", "body": "Hello"'
mail_left() { curl --silent "$AWS_ENDPOINT_URL/_ministack/ses/messages" | grep -q 'Trial mail'; }
wait_for mail_left
printf 'Name,Phone\nTheo Marsh,+1 212 555 0100\n' >roster.csv
./club-office import members roster.csv --club oak --stack office --yes >/dev/null
change "$url" "$key" message_send '"match": {"query": "theo"}, "channel": "sms", "body": "Hello"'
both_sent() { [ "$(tool "$url" "$key" messages_list '{"status": "sent"}' | field total)" = 2 ] || { sleep 1 && false; }; }
wait_for both_sent

cd "$checkout"
for extra in "$@"; do
  case $extra in
  suite)
    step "The suite passes on the emulator's DynamoDB"
    TEST_DYNAMODB_URL=$AWS_ENDPOINT_URL make test
    ;;
  install)
    step "cargo install builds a command that serves the demo"
    cargo install --quiet --locked --git "file://$checkout" club-office --root "$scratch/installed" --debug \
      --target-dir "${CARGO_TARGET_DIR:-target}"
    try_installed "$scratch/installed/bin/club-office"
    ;;
  *) expect "$extra" "suite or install" ;;
  esac
done

step "All passed"
