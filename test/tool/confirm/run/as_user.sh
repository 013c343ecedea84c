#!/bin/sh
# Usage: as_user.sh BUILD TEST [ARGUMENT...]
# Runs a test program as a user who is not root, from a copy that this user can reach.
set -eu
build=$1 test=$2
shift 2
if [ "$(id -u)" != 0 ]; then
  echo "$test has run as a user who is not root already"
  exit 0
fi
copy=$(mktemp -d /var/tmp/leakproof-test-XXXXXX)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/test"
cp -r "$build/libexec" "$copy"
cp "$build/test/$test" "$build/test/sandbox_subject" "$copy/test"
chmod -R a+rX "$copy"
cd "$copy"
setpriv --reuid 4321 --regid 4321 --clear-groups env PATH=/usr/local/bin:/usr/bin:/bin "test/$test" "$@"
