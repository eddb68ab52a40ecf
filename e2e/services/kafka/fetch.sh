#!/bin/sh
# Puts Kafka into the tool cache, with Java and Maven if they are missing. Prints Java's path, then Kafka's folder.
set -eu
here=$(dirname "$(readlink -f -- "$0")")
# shellcheck source=apps/cli/bin/toolchain.sh
. "$here/../../../apps/cli/bin/toolchain.sh"

# The tests run a producer from its source, which takes a compiler.
has_jdk() {
  version=$(javac -version 2>/dev/null) || return
  version=${version#javac }
  [ "${version%%.*}" -ge 17 ] 2>/dev/null
}

fill_kafka() {
  use_tool mvn maven https://maven.apache.org/install.html
  say "Fetching Kafka from Maven Central, into $1. This happens once."
  mkdir -p "$1" && cp "$here/pom.xml" "$1" && cd "$1" || return
  mvn --batch-mode --quiet -Dmaven.repo.local="$1/repository" -DoutputDirectory="$1/libs" \
    dependency:copy-dependencies || return
  rm -rf repository target
  # Formatting takes as long as starting does, and its result names no port, so every server begins with a copy.
  printf '%s\n' process.roles=broker,controller node.id=1 controller.quorum.voters=1@127.0.0.1:9093 \
    controller.listener.names=CONTROLLER listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093 \
    "log.dirs=$1/formatted" >format.properties
  java -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp 'libs/*' kafka.tools.StorageTool format \
    --config format.properties --cluster-id aXNvbWVyLXRlc3Qta2Fma2 \
    --add-scram 'SCRAM-SHA-256=[name=isomer,password=test-only-Pa55]' \
    --add-scram 'SCRAM-SHA-512=[name=isomer,password=test-only-Pa55]'
}

if ! has_jdk; then
  fetch_tool openjdk-17 'Java 17' openjdk=17 https://adoptium.net/
  export JAVA_HOME="$cache_directory/openjdk-17/lib/jvm"
  export PATH="$JAVA_HOME/bin:$PATH"
fi
cached kafka-4.1 fill_kafka
printf '%s\n' "$(dirname "$(readlink -f -- "$(command -v javac)")")/java" "$cache_directory/kafka-4.1"
