# shellcheck shell=bash
# The runs of `scripts/demo --walkthrough`: a slow request, its cause, and the proof of its fix.

# show_walkthrough JAR FOLDER
show_walkthrough() {
  local jar=$1 out=$2 java=$JAVA_HOME/bin/java

  # serve RELEASE [ARGUMENT]
  serve() {
    "$java" "-javaagent:$jar=service=smoother,file=$out/$1.jsonl" \
      --enable-native-access=ALL-UNNAMED \
      -cp 'demo-apps/target/classes:demo-apps/target/lib/*:demo-apps/target/lib-otel/*' \
      io.gpuspan.demo.SmoothService "${@:2}"
  }

  say "The first release"
  serve before
  say "java -jar $jar report --top 5 $out/before.jsonl"
  "$java" -jar "$jar" report --top 5 "$out/before.jsonl"

  say "The release with the fix"
  serve after fixed
  say "java -jar $jar compare $out/before.jsonl $out/after.jsonl"
  "$java" -jar "$jar" compare "$out/before.jsonl" "$out/after.jsonl"
}
