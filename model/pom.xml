<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gpuspan</groupId>
    <artifactId>gpuspan-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gpuspan-model</artifactId>
  <description>What a GPU event is. It depends on nothing.</description>
</project>
