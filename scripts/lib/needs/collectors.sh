# shellcheck shell=bash
# Receivers of OTLP.

need_old_jaeger() {
  need_conda_environment jaeger jaeger-all-in-one=1.31
}

# Jaeger 2, built as a Go tool. Such a build has the query API, but no web UI.
need_jaeger2() {
  need_go_tool jaeger2 github.com/jaegertracing/jaeger/cmd/jaeger v1.75.0
}

need_collectors_for_tests() {
  need_old_jaeger
  need_jaeger2
}
