# shellcheck shell=bash
# Sourced by the scripts that run the benchmarks module: sets root, jar and java, and defines how it is built.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
jar=$root/benchmarks/target/benchmarks.jar
# shellcheck disable=SC2034
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

say() { printf 'scripts/%s: %s\n' "${0##*/}" "$*" >&2; }
fail() { say "$@"; exit 2; }
need() { command -v "$1" >/dev/null || fail "cannot find $1; install $2"; }

build() {
  if [[ -f $jar && -z $(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main -newer "$jar" -print -quit) ]]; then
    return
  fi
  need mvn Maven
  say "building"
  rm -f "$jar"
  (cd "$root" && mvn -B -q -Dquick -Dmaven.test.skip=true -pl benchmarks -am package >&2) || fail "the build failed"
}
